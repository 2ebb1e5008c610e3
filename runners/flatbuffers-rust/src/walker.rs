//! Reads and builds the runtime's own types. glue.rs does so for generated ones.

use flatbuffers::{
    Array, FlatBufferBuilder, Follow, ForwardsUOffset, Push, UOffsetT, UnionWIPOffset, Vector,
    WIPOffset,
};

use crate::notation::{integers, make, spell, Made, Make, Node, Plain, Report, Spell};

pub type Builder = FlatBufferBuilder<'static>;
pub type Offset = UOffsetT;

/// What lies behind an offset: a table, a vector or a string.
pub trait Store {
    fn store(node: &Node, builder: &mut Builder) -> Made<Offset>;
}

pub fn child<T: Store>(node: &Node, builder: &mut Builder) -> Made<Option<WIPOffset<T>>> {
    Ok(Some(WIPOffset::new(T::store(node, builder)?)))
}

pub fn member<T: Store>(
    node: &Node,
    builder: &mut Builder,
) -> Made<Option<WIPOffset<UnionWIPOffset>>> {
    Ok(Some(WIPOffset::new(T::store(node, builder)?)))
}

/// The round trip of code without an object API: from the accessors to the builders.
pub fn copy<T: Spell + Store>(table: T, builder: &mut Builder) -> Made<Offset> {
    let mut report = Report {
        copies: true,
        ..Report::default()
    };
    table.spell(&mut report);
    T::store(&Node::parse(&report.text)?, builder)
}

/// For each of the names, the value that is given for it.
pub fn given_fields<'n, 'a>(node: &'n Node<'a>, names: &[&str]) -> Made<Vec<Option<&'n Node<'a>>>> {
    let mut given = vec![None; names.len()];
    for (place, value) in node.fields(names)? {
        given[place] = Some(value).filter(|value| !matches!(value, Node::Token("null")));
    }
    Ok(given)
}

pub fn all_fields<'n, 'a>(node: &'n Node<'a>, names: &[&str]) -> Made<Vec<&'n Node<'a>>> {
    let given: Option<_> = given_fields(node, names)?.into_iter().collect();
    Ok(given.ok_or("the generated struct needs a field that is not given")?)
}

pub fn reversed<'a>(rows: &Node<'a>) -> Made<Node<'a>> {
    let rows = rows.list()?.iter().rev().cloned();
    Ok(Node::Group("[", rows.collect()))
}

/// An empty nested buffer has no root to follow.
pub fn has_bytes<'a>(nested: impl Into<Option<Vector<'a, u8>>>) -> bool {
    nested.into().is_some_and(|bytes| !bytes.is_empty())
}

pub fn spell_keyed<'a, T: Follow<'a, Inner: Spell> + 'a>(
    rows: Option<Vector<'a, T>>,
    report: &mut Report,
    search: fn(&Vector<'a, T>, T::Inner) -> Option<T::Inner>,
) {
    match rows {
        Some(rows) if report.looks_up => {
            report.list::<Plain, _>(rows.iter().map(|row| search(&rows, row)));
        }
        Some(rows) if report.copies => report.list::<Plain, _>(rows.iter().rev()),
        _ => spell(&rows, report),
    }
}

integers!(i8, u8, i16, u16, i32, u32, i64, u64);

impl<'a, T: Follow<'a, Inner: Spell> + 'a> Spell for Vector<'a, T> {
    fn spell(&self, report: &mut Report) {
        report.list::<Plain, _>(self.iter());
    }
}

impl<'a, T: Follow<'a, Inner: Spell> + 'a, const N: usize> Spell for Array<'a, T, N> {
    fn spell(&self, report: &mut Report) {
        report.list::<Plain, _>(self.iter());
    }
}

impl<T: Make, const N: usize> Make for [T; N] {
    fn make(node: &Node) -> Made<Self> {
        let items: Vec<T> = make(node)?;
        Ok(items
            .try_into()
            .map_err(|_| format!("the generated array has {N} elements"))?)
    }
}

impl Store for &str {
    fn store(node: &Node, builder: &mut Builder) -> Made<Offset> {
        Ok(builder.create_string(&make::<String>(node)?).value())
    }
}

impl<T: Make + Push + 'static> Store for Vector<'_, T> {
    fn store(node: &Node, builder: &mut Builder) -> Made<Offset> {
        Ok(builder.create_vector(&make::<Vec<T>>(node)?).value())
    }
}

impl<T: Store> Store for Vector<'_, ForwardsUOffset<T>> {
    fn store(node: &Node, builder: &mut Builder) -> Made<Offset> {
        let mut offsets = Vec::new();
        for item in node.list()? {
            offsets.push(WIPOffset::<()>::new(T::store(item, builder)?));
        }
        Ok(builder.create_vector(&offsets).value())
    }
}

pub trait Named: Sized {
    fn name_of(number: i128) -> Option<&'static str>;
    fn named(name: &str) -> Option<Self>;
}

/// flatc puts an underscore after a keyword, and for each dot in the name of a union's member.
pub fn by_name<E: Named>(node: &Node) -> Option<E> {
    let name = node.enum_name()?.replace('.', "_");
    E::named(&name).or_else(|| E::named(&format!("{name}_")))
}

macro_rules! enumeration {
    ($type:path) => {
        impl Named for $type {
            fn name_of(number: i128) -> Option<&'static str> {
                Self(number.try_into().ok()?).variant_name()
            }

            fn named(name: &str) -> Option<Self> {
                let mut values = Self::ENUM_VALUES.iter().copied();
                values.find(|each| each.variant_name() == Some(name))
            }
        }

        impl Spell for $type {
            fn spell(&self, report: &mut Report) {
                report.enumerator(self.0, self.variant_name());
            }
        }

        impl Make for $type {
            fn make(node: &Node) -> Made<Self> {
                by_name(node).map_or_else(|| node.integer().map(Self), Ok)
            }
        }
    };
}
pub(crate) use enumeration;

macro_rules! flags {
    ($type:path, $flags:expr) => {
        impl Named for $type {
            fn name_of(number: i128) -> Option<&'static str> {
                let mut flags = $flags.into_iter();
                flags.find_map(|(name, flag)| (i128::from(flag.bits()) == number).then_some(name))
            }

            fn named(name: &str) -> Option<Self> {
                let mut flags = $flags.into_iter();
                flags.find_map(|(each, flag)| (each == name).then_some(flag))
            }
        }

        impl Spell for $type {
            fn spell(&self, report: &mut Report) {
                report.enumerator(self.bits(), <Self as Named>::name_of(self.bits().into()));
            }
        }

        impl Make for $type {
            fn make(node: &Node) -> Made<Self> {
                use flatbuffers::EndianScalar;
                // Unlike the constructors of bitflags, this is the same in all releases.
                let from_bits =
                    |bits: <Self as EndianScalar>::Scalar| Self::from_little_endian(bits.to_le());
                by_name(node).map_or_else(|| node.integer().map(from_bits), Ok)
            }
        }
    };
}
pub(crate) use flags;
