//! Writes src/generated/ from index.binpb, with prost-build's default settings or the runner's options.

use std::error::Error;
use std::{env, fs};

use prost::Message;
use prost_types::FileDescriptorSet;

fn main() -> Result<(), Box<dyn Error>> {
    let schema = FileDescriptorSet::decode(&*fs::read("index.binpb")?)?;
    fs::create_dir_all("src/generated")?;
    let mut config = prost_build::Config::new();
    if env::var_os("CONFORMANCE_BTREE_MAP").is_some() {
        config.btree_map(["."]);
    }
    config
        .out_dir("src/generated")
        .include_file("mod.rs")
        .compile_fds(schema)?;
    Ok(())
}
