//! A runner on the flatbuffers crate and flatc's generated code.

extern crate alloc;

#[allow(warnings)]
mod generated;
#[allow(warnings)]
mod glue;
#[allow(dead_code)]
mod notation;
mod protocol;
#[allow(unused)]
mod walker;

use flatbuffers::{FlatBufferBuilder, Follow, Verifiable, WIPOffset};
use notation::{Made, Node, Report, Spell};
use protocol::{Answer, Outcome};
use walker::{Builder, Offset, Store};

/// The generated test for a file identifier, and the generated function that writes it.
type IdentifierFunctions = (fn(&[u8]) -> bool, fn(&mut Builder, Offset));

/// Verifies any buffer that it is given. For a round trip, `repack` builds the new one.
fn perform<'a, Table>(
    operation: &str,
    input: &'a [u8],
    argument: &[u8],
    repack: impl Fn(Table, &mut Builder) -> Made<Offset>,
    identifier_functions: Option<IdentifierFunctions>,
) -> Outcome
where
    Table: Follow<'a, Inner = Table> + Verifiable + Spell + Store + 'a,
{
    if operation == "enum-names" {
        return name_enums(std::str::from_utf8(argument)?);
    }
    if operation == "identifier" {
        return Ok(identifier_functions.map_or(Vec::new().into(), |own| identify(own, input)));
    }
    let size_prefixed = argument[0] == 1;
    let identifier = Some(std::str::from_utf8(&argument[1..])?).filter(|text| !text.is_empty());
    if operation == "build" {
        let mut builder = FlatBufferBuilder::new();
        let root = Table::store(&Node::parse(input)?, &mut builder)?;
        return finish(builder, root, size_prefixed, identifier);
    }
    let table = if size_prefixed {
        flatbuffers::size_prefixed_root::<Table>(input)?
    } else {
        flatbuffers::root::<Table>(input)?
    };
    if identifier.is_some_and(|id| !flatbuffers::buffer_has_identifier(input, id, size_prefixed)) {
        return Err("the file identifier differs".into());
    }
    match operation {
        "verify" => Ok(Vec::new().into()),
        "roundtrip" => {
            let mut builder = FlatBufferBuilder::new();
            let root = repack(table, &mut builder)?;
            finish(builder, root, size_prefixed, identifier)
        }
        "read" | "lookup" => {
            let mut report = Report {
                looks_up: operation == "lookup",
                ..Report::default()
            };
            table.spell(&mut report);
            Ok(report.text.into())
        }
        _ => Ok(Answer::Skipped(format!("no operation {operation}"))),
    }
}

fn finish(
    mut builder: FlatBufferBuilder,
    root: Offset,
    size_prefixed: bool,
    identifier: Option<&str>,
) -> Outcome {
    let root = WIPOffset::<()>::new(root);
    if size_prefixed {
        builder.finish_size_prefixed(root, identifier);
    } else {
        builder.finish(root, identifier);
    }
    Ok(builder.finished_data().to_vec().into())
}

fn identify((accepts, finish): IdentifierFunctions, input: &[u8]) -> Answer {
    let mut builder = FlatBufferBuilder::new();
    let root = builder.create_string("").value(); // Any object will do.
    finish(&mut builder, root);
    let note = if accepts(input) {
        "accepted"
    } else {
        "refused"
    };
    Answer::Done {
        output: builder.finished_data()[4..8].to_vec(),
        note: note.into(),
    }
}

fn name_enums(questions: &str) -> Outcome {
    let mut names = String::new();
    for (name, number) in questions.lines().filter_map(|line| line.split_once(' ')) {
        if let Some((_, name_of)) = glue::ENUMS.iter().find(|(each, _)| *each == name) {
            names += name_of(number.parse()?).unwrap_or_default();
        }
        names += "\n";
    }
    Ok(names.into_bytes().into())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    protocol::serve(glue::HANDLERS)
}
