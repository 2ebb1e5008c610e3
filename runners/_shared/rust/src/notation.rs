//! The notation in which a runner is given values and reports them.
//! A value's token follows from its Rust type, and a token that the type cannot hold is refused.

use std::error::Error;
use std::fmt::Display;
use std::io::Write;

pub type Made<T> = Result<T, Box<dyn Error>>;

/// Says that a type means what it is. `Spell` and `Make` take another such marker where a runtime
/// uses one type for several things, such as `i32` for an enum.
pub struct Plain;

pub trait Spell<As = Plain> {
    fn spell(&self, report: &mut Report);

    /// Reports this as what a program gets for an absent field.
    fn spell_absent(&self, report: &mut Report) {
        report.text.push(b'?');
        self.spell(report);
    }
}

pub trait Make<As = Plain>: Sized {
    fn make(node: &Node) -> Made<Self>;
}

pub fn spell<T: Spell + ?Sized>(value: &T, report: &mut Report) {
    value.spell(report);
}

pub fn make<T: Make>(node: &Node) -> Made<T> {
    T::make(node)
}

#[derive(Default)]
pub struct Report {
    pub text: Vec<u8>,
    /// Whether each row of a keyed vector is to be searched for.
    pub looks_up: bool,
    /// Whether the report is to be built again, and so must give values as `build` takes them.
    pub copies: bool,
}

impl Report {
    pub fn token(&mut self, token: &str) {
        self.text.extend_from_slice(token.as_bytes());
        self.text.push(b' ');
    }

    pub fn display(&mut self, token: impl Display) {
        write!(self.text, "{token} ").expect("a Vec takes any bytes");
    }

    pub fn enumerator(&mut self, number: impl Display, name: Option<&str>) {
        self.display(format_args!("e:{number}:{}", name.unwrap_or_default()));
    }

    pub fn hex(&mut self, prefix: &str, bytes: &[u8]) {
        const DIGITS: &[u8] = b"0123456789abcdef";
        self.text.extend_from_slice(prefix.as_bytes());
        for &byte in bytes {
            self.text.push(DIGITS[(byte >> 4) as usize]);
            self.text.push(DIGITS[(byte & 15) as usize]);
        }
        self.text.push(b' ');
    }

    pub fn list<As, T: Spell<As>>(&mut self, items: impl IntoIterator<Item = T>) {
        self.token("[");
        for item in items {
            item.spell(self);
        }
        self.token("]");
    }
}

#[derive(Clone)]
pub enum Node<'a> {
    Token(&'a str),
    /// The opening bracket, and what lies between it and the closing one.
    Group(&'a str, Vec<Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn parse(text: &'a [u8]) -> Made<Self> {
        let (mut items, mut around) = (Vec::new(), Vec::new());
        for token in std::str::from_utf8(text)?.split_ascii_whitespace() {
            match token.as_bytes() {
                [b'{' | b'[' | b'<'] => around.push((token, std::mem::take(&mut items))),
                [b'}' | b']' | b'>'] => {
                    let (bracket, outer) = around.pop().ok_or("a bracket closes nothing")?;
                    let inner = std::mem::replace(&mut items, outer);
                    items.push(Node::Group(bracket, inner));
                }
                _ => items.push(Node::Token(token)),
            }
        }
        Ok(items.pop().ok_or("there is no value")?)
    }

    pub fn token(&self) -> Made<&'a str> {
        match self {
            Node::Token(token) => Ok(token),
            Node::Group(..) => Err(self.misfit("a scalar")),
        }
    }

    pub fn list(&self) -> Made<&[Self]> {
        self.group("[", "a list")
    }

    /// Keys and values, in turns.
    pub fn entries(&self) -> Made<&[Self]> {
        self.group("<", "a map")
    }

    /// The given fields that are among `names`, each with its place there.
    pub fn fields(&self, names: &[&str]) -> Made<Vec<(usize, &Self)>> {
        let mut known = Vec::new();
        for pair in self.group("{", "a message")?.chunks_exact(2) {
            if let Some(place) = place_of(pair[0].token()?, names) {
                known.push((place, &pair[1]));
            }
        }
        Ok(known)
    }

    /// The name that an enum's number was given with.
    pub fn enum_name(&self) -> Option<&'a str> {
        let (_, name) = self.token().ok()?.strip_prefix("e:")?.split_once(':')?;
        Some(name)
    }

    pub fn integer<T: std::str::FromStr>(&self) -> Made<T> {
        let token = self.token()?;
        let enumerator = token
            .strip_prefix("e:")
            .and_then(|rest| rest.split_once(':'));
        let digits = enumerator.map_or(token, |(number, _)| number);
        let wanted = std::any::type_name::<T>();
        digits.parse().map_err(|_| self.misfit(wanted))
    }

    pub fn bytes(&self) -> Made<Vec<u8>> {
        let [b's' | b'b', b':', digits @ ..] = self.token()?.as_bytes() else {
            return Err(self.misfit("a string or bytes"));
        };
        let mut digits = digits;
        let mut bytes = Vec::with_capacity(digits.len() / 2);
        while let [high, low, rest @ ..] = digits {
            bytes.push(hex_digit(*high) << 4 | hex_digit(*low));
            digits = rest;
        }
        Ok(bytes)
    }

    pub fn misfit(&self, wanted: &str) -> Box<dyn Error> {
        let (Node::Token(start) | Node::Group(start, _)) = self;
        format!("the generated code takes {wanted}, and cannot hold {start:.40}").into()
    }

    fn group(&self, bracket: &str, wanted: &str) -> Made<&[Self]> {
        match self {
            Node::Group(opening, items) if *opening == bracket => Ok(items),
            _ => Err(self.misfit(wanted)),
        }
    }
}

fn hex_digit(digit: u8) -> u8 {
    match digit {
        b'0'..=b'9' => digit - b'0',
        _ => (digit & 7) + 9,
    }
}

/// Generated code may spell a name in another case, and with other underscores.
fn place_of(name: &str, names: &[&str]) -> Option<usize> {
    let folded = |name: &str| name.replace('_', "").to_ascii_lowercase();
    names.iter().position(|each| *each == name).or_else(|| {
        let name = folded(name);
        names.iter().position(|each| folded(each) == name)
    })
}

/// Each format names its own integers: in protobuf, `u8` occurs only in bytes.
macro_rules! integers {
    ($($type:ty),*) => {$(
        impl $crate::notation::Spell for $type {
            fn spell(&self, report: &mut $crate::notation::Report) {
                report.display(self);
            }
        }

        impl $crate::notation::Make for $type {
            fn make(node: &$crate::notation::Node) -> $crate::notation::Made<Self> {
                node.integer()
            }
        }
    )*};
}
pub(crate) use integers;

macro_rules! real {
    ($type:ty, $bits:ty, $prefix:literal) => {
        impl Spell for $type {
            fn spell(&self, report: &mut Report) {
                report.hex($prefix, &self.to_be_bytes());
            }
        }

        impl Make for $type {
            fn make(node: &Node) -> Made<Self> {
                let digits = node.token()?.strip_prefix($prefix);
                let digits = digits.ok_or_else(|| node.misfit(stringify!($type)))?;
                Ok(Self::from_bits(<$bits>::from_str_radix(digits, 16)?))
            }
        }
    };
}

real!(f32, u32, "f:");
real!(f64, u64, "d:");

impl Spell for bool {
    fn spell(&self, report: &mut Report) {
        report.display(self);
    }
}

impl Make for bool {
    fn make(node: &Node) -> Made<Self> {
        node.token()?.parse().map_err(|_| node.misfit("bool"))
    }
}

impl Spell for str {
    fn spell(&self, report: &mut Report) {
        report.hex("s:", self.as_bytes());
    }
}

impl Spell for String {
    fn spell(&self, report: &mut Report) {
        spell(self.as_str(), report);
    }
}

impl Make for String {
    fn make(node: &Node) -> Made<Self> {
        Ok(String::from_utf8(node.bytes()?)?)
    }
}

impl<As, T: Spell<As> + ?Sized> Spell<As> for &T {
    fn spell(&self, report: &mut Report) {
        T::spell(self, report);
    }

    fn spell_absent(&self, report: &mut Report) {
        T::spell_absent(self, report);
    }
}

impl<As, T: Spell<As>> Spell<As> for Option<T> {
    fn spell(&self, report: &mut Report) {
        match self {
            Some(value) => value.spell(report),
            None => report.token("null"),
        }
    }
}

impl<As, T: Make<As>> Make<As> for Option<T> {
    fn make(node: &Node) -> Made<Self> {
        Ok(Some(T::make(node)?))
    }
}

impl<As, T: Make<As>> Make<As> for Vec<T> {
    fn make(node: &Node) -> Made<Self> {
        let mut items = Vec::new();
        for item in node.list()? {
            items.push(T::make(item)?);
        }
        Ok(items)
    }
}
