//! The types that prost uses for enums, for bytes and for the well-known wrappers.

use std::marker::PhantomData;

use prost::bytes::Bytes;

use crate::notation::{make, spell, Made, Make, Node, Report, Spell};

/// Marks an `i32` that holds a number of the enum `E`.
pub struct Enum<E>(PhantomData<E>);

/// Marks a scalar that stands for a message such as `Int32Value`.
pub struct Wrapped;

pub trait Named {
    fn name_of(number: i32) -> Option<&'static str>;
    fn number_of(name: &str) -> Option<i32>;
}

impl<E: Named> Spell<Enum<E>> for i32 {
    fn spell(&self, report: &mut Report) {
        report.enumerator(self, E::name_of(*self));
    }
}

impl<E: Named> Make<Enum<E>> for i32 {
    fn make(node: &Node) -> Made<Self> {
        let named = node.enum_name().and_then(E::number_of);
        named.map_or_else(|| node.integer(), Ok)
    }
}

#[allow(unused_macros)]
macro_rules! enumeration {
    ($type:ty, [$($variant:ident),*]) => {
        impl Named for $type {
            fn name_of(number: i32) -> Option<&'static str> {
                let value = [$(Self::$variant),*].into_iter().find(|each| i32::from(*each) == number)?;
                Some(value.as_str_name())
            }

            fn number_of(name: &str) -> Option<i32> {
                let value = [$(Self::$variant),*].into_iter().find(|each| each.as_str_name() == name)?;
                Some(i32::from(value))
            }
        }

        impl Spell for $type {
            fn spell(&self, report: &mut Report) {
                report.enumerator(i32::from(*self), Some(self.as_str_name()));
            }
        }
    };
}
#[allow(unused_imports)]
pub(crate) use enumeration;

macro_rules! wrappers {
    ($($type:ty),*) => {$(
        impl Spell<Wrapped> for $type {
            fn spell(&self, report: &mut Report) {
                report.token("{ value");
                spell(self, report);
                report.token("}");
            }
        }

        impl Make<Wrapped> for $type {
            fn make(node: &Node) -> Made<Self> {
                match node.fields(&["value"])?.pop() {
                    Some((_, value)) => make(value),
                    None => Ok(Self::default()),
                }
            }
        }
    )*};
}

wrappers!(bool, i32, u32, i64, u64, f32, f64, String, Vec<u8>);

impl Spell for Bytes {
    fn spell(&self, report: &mut Report) {
        report.hex("b:", self);
    }
}

impl Make for Bytes {
    fn make(node: &Node) -> Made<Self> {
        Ok(node.bytes()?.into())
    }
}

/// `google.protobuf.Empty`.
impl Spell for () {
    fn spell(&self, report: &mut Report) {
        report.token("{ }");
    }
}

impl Make for () {
    fn make(node: &Node) -> Made<Self> {
        node.fields(&[]).map(drop)
    }
}
