//! The values that particle code is written in, generic over how they are computed.

pub(crate) mod bundle;
pub(crate) mod scalar;
pub(crate) mod value;
pub(crate) mod vec3;
pub(crate) mod word;
