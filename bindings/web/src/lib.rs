//! The wasm half of the npm package. Values cross as JSON.

mod canvas;
mod scene;

use serde_json::json;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = console)]
    fn error(message: &str);
}

/// A panic can only trap here, which tells nothing by itself.
#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
}

/// As JSON, which the other half makes an exception of.
fn thrown(error: &glimt::Error) -> JsValue {
    let (line, column) = error.place.map(|place| (place.line, place.column)).unzip();
    json!({ "message": error.to_string(), "path": error.path, "file": error.file, "line": line, "column": column })
        .to_string()
        .into()
}

trait OrThrow<T> {
    fn or_throw(self) -> Result<T, JsValue>;
}

impl<T> OrThrow<T> for Result<T, glimt::Error> {
    fn or_throw(self) -> Result<T, JsValue> {
        self.map_err(|error| thrown(&error))
    }
}

/// The text of each example, by its name.
#[wasm_bindgen]
pub fn examples() -> String {
    serde_json::Value::from_iter(glimt::examples::ALL.iter().copied()).to_string()
}
