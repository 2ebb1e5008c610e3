//! A runner on prost, with the code that bin/generate.rs wrote.

#[allow(warnings)]
mod generated;
mod protocol;

use generated::conformance_runner::Index;
use prost::Message;
use protocol::{Answer, Handler, Outcome};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    protocol::serve(&include!("../handlers.rs"))
}

/// The handler for the type that a field of the index holds.
fn handler<M: Message + Default + Clone + PartialEq>(_field: fn(&Index) -> &[M]) -> Handler {
    handle::<M>
}

fn handle<M>(operation: &str, input: &[u8], argument: &[u8]) -> Outcome
where
    M: Message + Default + Clone + PartialEq,
{
    let mut message = M::decode(input)?;
    let note = match operation {
        "roundtrip" => String::new(),
        "merge" => {
            message.merge(argument)?;
            String::new()
        }
        "clone" => {
            let copy = message.clone();
            let note = if copy == message { "equal" } else { "unequal" };
            message = copy;
            note.to_owned()
        }
        "size" => message.encoded_len().to_string(),
        _ => return Ok(Answer::Skipped(format!("no operation {operation}"))),
    };
    let output = message.encode_to_vec();
    Ok(Answer::Done { output, note })
}
