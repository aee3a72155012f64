//! Runs wasm-bindgen on a module, into a folder. As a library it is always at the locked version, and builds in a fraction of its command's time.

fn main() -> anyhow::Result<()> {
    let [module, folder] = [1, 2].map(|index| std::env::args_os().nth(index).unwrap_or_default());
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("glimt").web(true)?.typescript(true).omit_default_module_path(false);
    bindgen.remove_name_section(true).remove_producers_section(true).generate(folder)
}
