//! A runner on the flatbuffers crate and flatc's generated code.

extern crate alloc;

mod protocol;
#[allow(warnings)]
mod schema_generated;

use flatbuffers::{FlatBufferBuilder, Follow, Verifiable, WIPOffset};
use protocol::{Answer, Handler, Outcome};
use schema_generated::tested;

/// Verifies the input and, for a round trip, finishes the buffer that `repack` builds.
fn perform<'a, Table>(
    operation: &str,
    input: &'a [u8],
    framing: &[u8],
    repack: impl Fn(Table, &mut FlatBufferBuilder<'a>) -> WIPOffset<Table>,
) -> Outcome
where
    Table: Follow<'a, Inner = Table> + Verifiable + 'a,
{
    let size_prefixed = framing[0] == 1;
    let identifier = Some(std::str::from_utf8(&framing[1..])?).filter(|text| !text.is_empty());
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
            let root = repack(table, &mut builder);
            if size_prefixed {
                builder.finish_size_prefixed(root, identifier);
            } else {
                builder.finish(root, identifier);
            }
            Ok(builder.finished_data().to_vec().into())
        }
        _ => Ok(Answer::Skipped(format!("no operation {operation}"))),
    }
}

/// Generated tables share no trait for the object API, so each gets a handler of its own.
macro_rules! handlers {
    ($($name:literal => $table:ident,)*) => {
        &[$(($name, |operation, input, framing| {
            perform::<tested::$table>(operation, input, framing, |table, builder| {
                table.unpack().pack(builder)
            })
        }),)*]
    };
}

const HANDLERS: &[(&str, Handler)] = include!("tables.rs");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    protocol::serve(HANDLERS)
}
