//! Vector fields in FGA, as Houdini, Blender and EmberGen write it: the points along each axis, the box's two corners, and
//! then the vectors.

use super::malformed;
use crate::effect::VectorField;
use crate::{Error, Place};

pub(super) fn read(text: &str) -> Result<VectorField, Error> {
    let words =
        text.split(|character: char| character == ',' || character.is_whitespace()).filter(|word| !word.is_empty());
    let number = |word: &str| {
        let place = || Place::of(text, word.as_ptr().addr() - text.as_ptr().addr());
        word.parse::<f32>().map_err(|_| malformed(format!("expected a number, found {word:.40?}")).at(place()))
    };
    let numbers = words.map(number).collect::<Result<Vec<_>, _>>()?;
    match numbers.as_chunks() {
        ([points, _, _, vectors @ ..], []) if points.iter().all(|side| side.fract() == 0.0) => {
            VectorField::new(points.map(|side| side as usize), vectors)
        }
        _ => Err(malformed("an FGA file has three counts, two corners, and three numbers for each point")),
    }
}
