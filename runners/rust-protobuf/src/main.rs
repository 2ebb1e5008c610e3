//! A runner on rust-protobuf 2 or 3, with a project's code or that which bin/generate.rs wrote.

#[allow(unused)]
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

#[cfg(feature = "v2")]
use protobuf::parse_from_bytes;
#[cfg(not(feature = "json"))]
use protobuf::Message;
#[cfg(feature = "json")]
use protobuf::MessageFull as Message;
use protocol::{Answer, Outcome};
use walker::Walked;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    protocol::serve(&include!("../handlers.rs"))
}

trait Tested: Message + Clone + Walked {}
impl<M: Message + Clone + Walked> Tested for M {}

#[cfg(feature = "v3")]
fn parse_from_bytes<M: Message>(bytes: &[u8]) -> protobuf::Result<M> {
    M::parse_from_bytes(bytes)
}

fn handle<M: Tested>(operation: &str, input: &[u8], argument: &[u8]) -> Outcome {
    let decode = || parse_from_bytes::<M>(input);
    match operation {
        "roundtrip" => encode(&decode()?, ""),
        "read" => walker::read(&decode()?),
        "build" => encode(&walker::build::<M>(input)?, ""),
        "equal" => walker::compare(&decode()?, &parse_from_bytes(argument)?),
        "descriptor" => walker::descriptor::<M>(),
        "reuse" => {
            let mut message = parse_from_bytes::<M>(argument)?;
            message.clear();
            message.merge_from_bytes(input)?;
            encode(&message, "")
        }
        "merge" => {
            let mut message = decode()?;
            message.merge_from_bytes(argument)?;
            encode(&message, "")
        }
        "clone" => {
            let message = decode()?;
            let copy = message.clone();
            encode(&copy, if copy == message { "equal" } else { "unequal" })
        }
        "size" => {
            let message = decode()?;
            encode(&message, &message.compute_size().to_string())
        }
        #[cfg(feature = "json")]
        "to-json" => {
            let json = protobuf_json_mapping::print_to_string(&decode()?)?;
            Ok(json.into_bytes().into())
        }
        #[cfg(feature = "json")]
        "from-json" => {
            let json = std::str::from_utf8(input)?;
            encode(&protobuf_json_mapping::parse_from_str::<M>(json)?, "")
        }
        #[cfg(not(feature = "json"))]
        "to-json" | "from-json" => Ok(Answer::Skipped("lite code has no JSON".to_owned())),
        _ => Ok(Answer::Skipped(format!("no operation {operation}"))),
    }
}

fn encode(message: &impl Message, note: &str) -> Outcome {
    Ok(Answer::Done {
        output: message.write_to_bytes()?,
        note: note.to_owned(),
    })
}
