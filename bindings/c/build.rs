//! Names the shared library, so that programs find it wherever it is installed rather than where it was built.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libglimt_c.dylib"),
        Ok("linux" | "android" | "freebsd") => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libglimt_c.so"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
