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
    let options = env::var("CONFORMANCE_PLUGIN_OPTIONS").unwrap_or_default();
    for option in options.split_whitespace() {
        match option.split_once('=') {
            Some(("btree_map", path)) => config.btree_map([path]),
            Some(("bytes", path)) => config.bytes([path]),
            _ => continue,
        };
    }
    config
        .out_dir("src/generated")
        .include_file("mod.rs")
        .compile_fds(schema)?;
    Ok(())
}
