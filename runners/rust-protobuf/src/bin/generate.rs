//! Writes src/generated/ from index.binpb, with protobuf-codegen's default settings or the runner's options.

use std::error::Error;
use std::fs;
use std::path::Path;

use protobuf::descriptor::{FileDescriptorProto, FileDescriptorSet};
use protobuf::Message;
use protobuf_codegen::Customize;

/// The files of google/protobuf/ whose code comes with the runtime.
const SHIPPED: [&str; 11] = [
    "any",
    "api",
    "descriptor",
    "duration",
    "empty",
    "field_mask",
    "source_context",
    "struct",
    "timestamp",
    "type",
    "wrappers",
];

fn main() -> Result<(), Box<dyn Error>> {
    let mut schema = FileDescriptorSet::new();
    schema.merge_from_bytes(&fs::read("index.binpb")?)?;
    let mut own = Vec::new();
    for file in schema.file.iter_mut() {
        let name = flat_name(&file.take_name());
        if !is_shipped(&name) {
            own.push(name.clone());
        }
        file.set_name(name);
        for import in file.dependency.iter_mut() {
            *import = flat_name(import);
        }
    }
    let folder = Path::new("src/generated");
    fs::create_dir_all(folder)?;
    generate(&schema.file, &own, folder)
}

fn is_shipped(path: &str) -> bool {
    SHIPPED
        .iter()
        .any(|name| path == format!("google/protobuf/{name}.proto"))
}

/// The generator names a module after the file's base name alone, so a/x.proto would clash with
/// b/x.proto. This puts the whole path into the base name: `a/x.proto` gives `file_a_2fx.proto`.
fn flat_name(path: &str) -> String {
    if is_shipped(path) {
        return path.to_owned();
    }
    let escape = |byte: u8| match byte.is_ascii_lowercase() || byte.is_ascii_digit() {
        true => char::from(byte).to_string(),
        false => format!("_{byte:02x}"),
    };
    let stem = path.strip_suffix(".proto").unwrap_or(path);
    format!(
        "file_{}.proto",
        stem.bytes().map(escape).collect::<String>()
    )
}

#[cfg(feature = "v2")]
fn generate(
    files: &[FileDescriptorProto],
    own: &[String],
    folder: &Path,
) -> Result<(), Box<dyn Error>> {
    protobuf_codegen::gen_and_write(files, own, folder, &Customize::default())?;
    let modules: String = own
        .iter()
        .map(|name| format!("pub mod {};\n", name.trim_end_matches(".proto")))
        .collect();
    Ok(fs::write(folder.join("mod.rs"), modules)?)
}

#[cfg(feature = "v3")]
fn generate(
    files: &[FileDescriptorProto],
    own: &[String],
    folder: &Path,
) -> Result<(), Box<dyn Error>> {
    struct Unchanged;
    impl protobuf_codegen::CustomizeCallback for Unchanged {}

    let own = own.iter().cloned().map(protobuf_parse::ProtoPathBuf::new);
    let own = own.collect::<Result<Vec<_>, _>>()?;
    // JSON needs the descriptors that lite code leaves out. Reading and writing are the same.
    let customize = Customize::default().lite_runtime(false);
    let customize = customize.btreemaps(std::env::var_os("CONFORMANCE_BTREE_MAP").is_some());
    protobuf_codegen::gen_and_write::gen_and_write(
        files, "protoc", &own, folder, &customize, &Unchanged,
    )?;
    Ok(())
}
