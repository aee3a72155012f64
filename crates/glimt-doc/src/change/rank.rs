//! The order of items in a list.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::Id;

/// The gap that is left after the last item, or before the first.
const GAP: i64 = 1 << 20;

/// Items are sorted by their ranks. There is always room between two, so no change to a list touches its other items.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "Vec<i64>", try_from = "Vec<i64>")]
pub struct Rank(SmallVec<[i64; 2]>);

impl From<Rank> for Vec<i64> {
    fn from(rank: Rank) -> Self {
        rank.0.into_vec()
    }
}

impl TryFrom<Vec<i64>> for Rank {
    type Error = &'static str;

    fn try_from(digits: Vec<i64>) -> Result<Self, Self::Error> {
        match digits.len() > 1 && digits.iter().all(|digit| digit.unsigned_abs() < 2 * Id::LIMIT) {
            true => Ok(Self(SmallVec::from_slice(&digits))),
            false => Err("a rank is two or more whole numbers below 2^53, and ends in its item's id"),
        }
    }
}

impl Rank {
    /// A rank for `item` above `low` and below `high`. It ends in the id, so no two are equal.
    pub(crate) fn between(low: Option<&Self>, high: Option<&Self>, item: Id) -> Self {
        let [low, mut high] = [low, high].map(|rank| rank.map_or(&[][..], |rank| &rank.0));
        let mut digits = SmallVec::new();
        let last = loop {
            match (low.get(digits.len()), high.get(digits.len())) {
                (None, None) => break 0,
                (Some(low), None) => break low + GAP,
                (None, Some(high)) => break high - GAP,
                (Some(low), Some(high)) if high - low > 1 => break low + (high - low) / 2,
                (Some(&digit), Some(&above)) => {
                    digits.push(digit);
                    high = if above > digit { &[] } else { high };
                }
            }
        };
        digits.extend([last, item.0 as i64]);
        Self(digits)
    }

    pub(crate) fn item(&self) -> Id {
        Id(self.0[self.0.len() - 1] as u64)
    }
}
