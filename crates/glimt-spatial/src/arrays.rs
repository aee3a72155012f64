//! Neighbours and gravity of plain arrays of points, with no effect round them.
//!
//! ```
//! use glimt_spatial::{Team, arrays::Points};
//!
//! let team = Team { threads: &glimt_kernel::SingleThread, isa: glimt_kernel::Isa::best() };
//! let points = Points::new(team, &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [5.0, 0.0, 0.0]])?;
//! assert_eq!(points.pairs(1.0)?, [[0, 1]]);
//! assert_eq!(points.counts(4.0)?, [1, 2, 1]);
//! # Ok::<(), glimt_spatial::arrays::Refusal>(())
//! ```

use glam::{DVec3, Vec3A};

use crate::{Gravity, GravitySettings, Neighbours, Quad, Records, Team, pages};

/// The most points, and the most pairs that are listed.
const MOST: usize = 1 << 29;

/// How far from the origin points are spread for gravity.
const SPREAD: f64 = 1024.0;

/// Why there is no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

fn refuse<T>(why: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal(why.into()))
}

/// Points in any units. They are sorted anew for each question.
pub struct Points<'a> {
    team: Team<'a>,
    given: &'a [[f64; 3]],
    /// What takes them to within 1 of the origin, where single precision suits them. The scale is a power of two.
    middle: DVec3,
    scale: f64,
    /// The farthest that any is from the middle along an axis.
    reach: f64,
}

/// Tells which candidates are near. Single precision decides, unless its rounding could.
struct Judge<'a> {
    points: &'a Points<'a>,
    neighbours: Neighbours,
    radius: f64,
    /// Scaled distances: up to the first a pair is surely near, and beyond the second it is not.
    sure: [f32; 2],
}

impl Judge<'_> {
    /// Gives `found` the indices of the pairs among some places, a few at a time while it returns true, and about how many places are done.
    /// Each is found from its earlier place.
    fn pairs(&self, places: std::ops::Range<usize>, mut found: impl FnMut(&[[u32; 2]], usize) -> bool) {
        let ((sorted, order), [near, far]) =
            (self.neighbours.sorted(), self.sure.map(|distance| distance * distance.abs()));
        let (mut pairs, len) = (Vec::new(), sorted.len() as u32);
        let is_near = |pair: [u32; 2]| {
            let [a, b] = pair.map(|index| DVec3::from(self.points.given[index as usize]));
            a.distance_squared(b) <= self.radius * self.radius
        };
        self.neighbours.candidates(
            self.points.team,
            self.sure[1],
            places.clone(),
            #[inline(always)]
            |owners, first, others| {
                // Both loops write every entry and keep some, since no branch could be predicted.
                let mut count = 0;
                pairs.resize(pairs.len().max(8 * owners.len()), [0; 2]);
                for (&owner, others) in owners.iter().zip(others) {
                    let own = first as u32 + u32::from(owner);
                    let room = &mut pairs[count..count + 8];
                    count += others.iter().fold(0, |kept, &other| {
                        room[kept & 7] = [own, other];
                        kept + usize::from(other.wrapping_sub(own) < len - own)
                    });
                }
                let mut kept = 0;
                for index in 0..count {
                    let places = pairs[index].map(|place| place as usize);
                    let square = Vec3A::from_vec4(sorted[places[0]].0.into())
                        .distance_squared(Vec3A::from_vec4(sorted[places[1]].0.into()));
                    let [a, b] = places.map(|place| order[place]);
                    pairs[kept] = [a.min(b), a.max(b)];
                    kept +=
                        usize::from(if (square > near) & (square <= far) { is_near([a, b]) } else { square <= near });
                }
                found(&pairs[..kept], first - places.start + owners.last().map_or(0, |&last| usize::from(last)) + 1)
            },
        );
    }

    /// Gives `work` even shares of the places, and returns its results in their order.
    fn share<T: Default + Send>(&self, work: impl Fn(std::ops::Range<usize>, &mut T) + Sync) -> Vec<T> {
        let (team, len) = (self.points.team, self.points.given.len());
        let mut results: Vec<_> = (0..team.jobs_for(20 * len)).map(|_| T::default()).collect();
        let each = len.div_ceil(results.len()).next_multiple_of(8);
        team.share(20 * len, results.iter_mut().enumerate(), |_, (job, result)| {
            work(len.min(job * each)..len.min((job + 1) * each), result)
        });
        results
    }
}

impl<'a> Points<'a> {
    /// Refuses any that is not finite.
    pub fn new(team: Team<'a>, given: &'a [[f64; 3]]) -> Result<Self, Refusal> {
        if given.len() > MOST {
            return refuse(format!("there may be at most {MOST} points"));
        }
        if let Some(index) = given.iter().position(|point| !point.iter().all(|part| part.abs() < 1e150)) {
            return refuse(format!("point {index} is NaN, infinite or beyond 1e150"));
        }
        let first = DVec3::from(given.first().copied().unwrap_or_default());
        let [low, high] =
            given.iter().fold([first; 2], |[low, high], &point| [low.min(point.into()), high.max(point.into())]);
        // The median of a sample, since a few far points must not cost the rest their precision.
        let mut sample: Vec<_> = given.iter().step_by(given.len() / 64 + 1).collect();
        let middle = DVec3::from([0, 1, 2].map(|axis| {
            sample.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
            sample.get(sample.len() / 2).map_or(0.0, |point| point[axis])
        }));
        let reach = (high - middle).max(middle - low).max_element();
        Ok(Self { team, given, middle, scale: if reach > 1e-150 { (-reach.log2().ceil()).exp2() } else { 1.0 }, reach })
    }

    fn records(&self, fourth: impl Fn(usize) -> f32) -> Records {
        let mut records = Records::default();
        records.reset(self.given.len(), 1);
        for (index, (quad, &point)) in records.rows_mut().iter_mut().zip(self.given).enumerate() {
            *quad = Quad::new(((DVec3::from(point) - self.middle) * self.scale).as_vec3(), fourth(index));
        }
        records
    }

    fn judge(&self, radius: f64) -> Result<Judge<'_>, Refusal> {
        if !(radius >= 0.0 && radius.is_finite()) {
            return refuse("the radius must be finite, and not negative");
        }
        let scaled = (radius * self.scale).min(4.0);
        let error = (self.reach * self.scale + scaled + 1e-6) * 4.0 * f64::from(f32::EPSILON);
        let (sure, mut neighbours) =
            ([scaled - error, scaled + error].map(|distance| distance as f32), Neighbours::default());
        if !self.given.is_empty() {
            neighbours.build(self.team, &self.records(|_| 0.0), sure[1]);
        }
        Ok(Judge { points: self, neighbours, radius, sure })
    }

    /// The indices of every two that are at most `radius` apart, the lesser first. Their order is the same on any number of threads.
    pub fn pairs(&self, radius: f64) -> Result<Vec<[u32; 2]>, Refusal> {
        let (judge, total) = (self.judge(radius)?, std::sync::atomic::AtomicUsize::new(0));
        let count = |more: usize| total.fetch_add(more, std::sync::atomic::Ordering::Relaxed) + more;
        let parts = judge.share(|places, pairs: &mut Vec<_>| {
            judge.pairs(places.clone(), |found, done| {
                if count(found.len()) > MOST {
                    return false;
                }
                let len = pairs.len() + found.len();
                if len > pairs.capacity() {
                    // The rest is probably as dense, but the first places may be a clump.
                    let growth = (2 * places.len() / done).clamp(2, 64);
                    pages::reserve(pairs, len.saturating_mul(growth).min(MOST) - pairs.len());
                }
                pairs.extend_from_slice(found);
                true
            });
        });
        if count(0) > MOST {
            return refuse(format!("there are more than {MOST} pairs; take a smaller radius, or only count them"));
        }
        let mut parts = parts.into_iter();
        let mut all = parts.next().unwrap_or_default();
        let more = count(0) - all.len();
        pages::reserve(&mut all, more);
        parts.for_each(|part| all.extend_from_slice(&part));
        all.shrink_to_fit();
        Ok(all)
    }

    /// How many others are at most `radius` from each.
    pub fn counts(&self, radius: f64) -> Result<Vec<u32>, Refusal> {
        let judge = self.judge(radius)?;
        let parts = judge.share(|places, counts: &mut Vec<u32>| {
            counts.resize(self.given.len(), 0);
            judge.pairs(places, |found, _| {
                found.as_flattened().iter().for_each(|&index| counts[index as usize] += 1);
                true
            });
        });
        Ok((0..self.given.len()).map(|index| parts.iter().map(|counts| counts[index]).sum()).collect())
    }

    /// The pull of all on each, with a gravitational constant of 1. Without masses, each has 1. Sums are in single precision.
    pub fn gravity(&self, masses: Option<&[f64]>, softening: f64, accuracy: f64) -> Result<Vec<[f64; 3]>, Refusal> {
        match masses {
            Some(masses) if masses.len() != self.given.len() => {
                return refuse(format!("there are {} points, but {} masses", self.given.len(), masses.len()));
            }
            Some(masses) if !masses.iter().all(|mass| (0.0..1e150).contains(mass)) => {
                return refuse("masses must be finite, and not negative");
            }
            _ if !(0.0..1e150).contains(&softening) => return refuse("the softening must be finite, and not negative"),
            _ if !(0.0..=0.5).contains(&accuracy) => return refuse("the accuracy must be from 0 to 0.5"),
            _ if self.given.is_empty() => return Ok(Vec::new()),
            _ => {}
        }
        let unit = masses.map_or(1.0, |masses| masses.iter().copied().fold(1e-300, f64::max));
        let (mut gravity, mut pulls) = (Gravity::default(), Records::default());
        // Large enough that distances far below the whole do not underflow in their cubes.
        let spread = Self { scale: self.scale * SPREAD, ..*self };
        gravity.build(self.team, &spread.records(|index| masses.map_or(1.0, |masses| (masses[index] / unit) as f32)));
        let settings =
            GravitySettings { softening: (softening * spread.scale).min(1e12) as f32, accuracy: accuracy as f32 };
        gravity.accelerate(self.team, settings, &mut pulls);
        let pull = |&rank: &u32| {
            (pulls.row(rank as usize)[0].vector().as_dvec3() * (unit * spread.scale * spread.scale)).into()
        };
        Ok(gravity.ranks().iter().map(pull).collect())
    }
}
