//! rust-protobuf's enums, and the types that it holds fields in.

use protobuf::descriptor::FileDescriptorProto;
#[cfg(feature = "v3")]
use protobuf::Enum;
use protobuf::Message;
#[cfg(feature = "v2")]
use protobuf::ProtobufEnum as Enum;

use crate::notation::{Made, Make, Node, Report};

pub fn encode_file(file: &FileDescriptorProto) -> Made<Vec<u8>> {
    Ok(file.write_to_bytes()?)
}

pub trait Named: Enum + 'static {
    const VARIANTS: &'static [(&'static str, Self)];
}

pub fn spell_enum<E: Named>(value: &E, report: &mut Report) {
    let number = Enum::value(value);
    let mut variants = E::VARIANTS.iter();
    let variant = variants.find(|(_, each)| Enum::value(each) == number);
    report.enumerator(number, variant.map(|(name, _)| *name));
}

fn named<E: Named>(node: &Node) -> Option<E> {
    let name = node.enum_name()?;
    let (_, variant) = E::VARIANTS.iter().find(|(each, _)| *each == name)?;
    Some(*variant)
}

pub fn make_enum<E: Named>(node: &Node) -> Made<E> {
    let number = node.integer()?;
    let value = named(node).or_else(|| E::from_i32(number));
    Ok(value.ok_or_else(|| format!("the generated enum has no variant for {number}"))?)
}

macro_rules! enumeration {
    ($type:ty, $variants:expr) => {
        impl Named for $type {
            const VARIANTS: &'static [(&'static str, Self)] = &$variants;
        }

        impl Spell for $type {
            fn spell(&self, report: &mut Report) {
                spell_enum(self, report);
            }
        }

        impl Make for $type {
            fn make(node: &Node) -> Made<Self> {
                make_enum(node)
            }
        }
    };
}
pub(crate) use enumeration;

#[cfg(feature = "v2")]
impl<T> Make for protobuf::RepeatedField<T>
where
    Vec<T>: Make,
{
    fn make(node: &Node) -> Made<Self> {
        Ok(Self::from_vec(Vec::make(node)?))
    }
}

#[cfg(feature = "with-bytes")]
mod with_bytes {
    use bytes::Bytes;
    use protobuf::Chars;

    use crate::notation::{make, spell, Made, Make, Node, Report, Spell};

    impl Spell for Bytes {
        fn spell(&self, report: &mut Report) {
            spell::<[u8]>(self, report);
        }
    }

    impl Make for Bytes {
        fn make(node: &Node) -> Made<Self> {
            Ok(node.bytes()?.into())
        }
    }

    impl Spell for Chars {
        fn spell(&self, report: &mut Report) {
            spell::<str>(self, report);
        }
    }

    impl Make for Chars {
        fn make(node: &Node) -> Made<Self> {
            Ok(make::<String>(node)?.into())
        }
    }
}

#[cfg(feature = "v3")]
mod v3 {
    use protobuf::{EnumOrUnknown, MessageField};

    use super::{named, spell_enum, Made, Make, Named, Node, Report};
    use crate::notation::{spell, Spell};

    impl<E: Named> Spell for EnumOrUnknown<E> {
        fn spell(&self, report: &mut Report) {
            match self.enum_value() {
                Ok(value) => spell_enum(&value, report),
                Err(number) => report.enumerator(number, None),
            }
        }
    }

    impl<E: Named> Make for EnumOrUnknown<E> {
        fn make(node: &Node) -> Made<Self> {
            match named(node) {
                Some(value) => Ok(Self::new(value)),
                None => Ok(Self::from_i32(node.integer()?)),
            }
        }
    }

    impl<M: Spell> Spell for MessageField<M> {
        fn spell(&self, report: &mut Report) {
            spell(&self.as_ref(), report);
        }
    }

    impl<M: Make> Make for MessageField<M> {
        fn make(node: &Node) -> Made<Self> {
            Ok(Self::some(M::make(node)?))
        }
    }
}
