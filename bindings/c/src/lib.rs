//! Glimt for C and C++. The header is generated from this crate.

mod colliders;
mod drawing;
mod effects;
mod host;
mod instances;
mod particles;
mod status;
mod worlds;

#[test]
fn the_header_is_current() {
    let (folder, mut header) = (std::path::Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    let builder =
        cbindgen::Builder::new().with_config(cbindgen::Config::from_file(folder.join("cbindgen.toml")).unwrap());
    builder.with_src(folder.join("src/lib.rs")).generate().unwrap().write(&mut header);
    let stored = std::fs::read_to_string(folder.join("include/glimt.h")).unwrap_or_default().replace('\r', "");
    if stored.as_bytes() != header {
        std::fs::write(folder.join("include/glimt.h"), header).unwrap();
        panic!("include/glimt.h was out of date, and has been written again");
    }
}
