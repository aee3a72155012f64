//! Effects and scenes in any encoding, which are told apart by content.

use glimt_doc::{Jsonc, spk};
use serde_json::Value;

use crate::encode::{CHECKED, brief};
use crate::{Encoding, Error, Registry};

/// The data of a file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Document {
    pub value: Value,
    /// That of a JSONC file.
    pub text: String,
    /// It is an effect that is known to be sound, and to name no assets.
    pub is_checked: bool,
    /// Glimt's own that it is in. A SPARK file has none.
    #[cfg_attr(not(feature = "live"), expect(dead_code))]
    pub encoding: Option<Encoding>,
    pub warnings: Vec<Error>,
}

impl Document {
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        if spk::is_document(bytes) {
            let spk::Stored { value, stamp } = spk::read_document(bytes)?;
            Ok(Self { value, is_checked: stamp == CHECKED, encoding: Some(Encoding::Spk), ..Self::default() })
        } else if glimt_spark::is_spark(bytes) {
            let glimt_spark::Import { effect, warnings } = glimt_spark::import(bytes)?;
            Ok(Self { value: brief(&effect, &Registry::default()), is_checked: true, warnings, ..Self::default() })
        } else {
            let text = glimt_doc::decode(bytes)?;
            Ok(Self {
                value: Jsonc::parse(&text)?.value()?,
                text: text.into(),
                encoding: Some(Encoding::Jsonc),
                ..Self::default()
            })
        }
    }
}
