//! Writes src/generated/ from index.binpb, with prost-build's default settings.

use std::error::Error;
use std::fs;

use prost::Message;
use prost_types::FileDescriptorSet;

fn main() -> Result<(), Box<dyn Error>> {
    let schema = FileDescriptorSet::decode(&*fs::read("index.binpb")?)?;
    fs::create_dir_all("src/generated")?;
    prost_build::Config::new()
        .out_dir("src/generated")
        .include_file("mod.rs")
        .compile_fds(schema)?;
    Ok(())
}
