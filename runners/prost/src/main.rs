//! A runner on prost, with a project's code or that which bin/generate.rs wrote.

mod adapter;
#[allow(warnings)]
mod generated;
#[allow(warnings)]
mod glue;
#[allow(dead_code)]
mod notation;
mod protocol;
#[allow(dead_code)]
mod walker;

use prost::Message;
use protocol::{Answer, Outcome};
use walker::Walked;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    protocol::serve(&include!("../handlers.rs"))
}

trait Tested: Message + Default + Clone + Walked {}
impl<M: Message + Default + Clone + Walked> Tested for M {}

fn handle<M: Tested>(operation: &str, input: &[u8], argument: &[u8]) -> Outcome {
    let mut message = match operation {
        "build" => walker::build(input)?,
        "reuse" => M::decode(argument)?,
        _ => M::decode(input)?,
    };
    let note = match operation {
        "roundtrip" | "build" => String::new(),
        "read" => return walker::read(&message),
        "equal" => return walker::compare(&message, &M::decode(argument)?),
        "merge" => {
            message.merge(argument)?;
            String::new()
        }
        "reuse" => {
            message.clear();
            message.merge(input)?;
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
