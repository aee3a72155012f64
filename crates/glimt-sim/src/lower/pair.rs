//! Sums over neighbours: what modules declare and see, and the programs that result.

use glimt_doc::Error;
use glimt_kernel::{Bundle, Column, Float, Traced, Type, Vec3};
use glimt_spatial::PairLayout;

use super::blueprint::{Blocks, Lowering};
use super::layout::column;
use super::meetings::{Load, store_all};
use super::particle::{Particle, sum_column};

/// The inputs of a pair's program are the offset, then this and an unused one, then the columns of both particles in turn.
pub const DISTANCE_SQUARED: usize = 3;
const UNUSED: usize = 4;
const FIRST_COLUMN: usize = 5;

/// The particles round each one that a module sums over.
#[derive(Clone, Copy, Debug)]
pub struct Neighbourhood {
    /// The index of their group, from [`Scope::group`](super::scope::Scope::group). Without it, the module's own.
    pub group: Option<usize>,
    /// How far away they can be, in metres. It must be the same for all particles.
    pub radius: Float,
    /// Where the cells round a particle hold more than this many, an even sample stands for them all, and the sums
    /// are scaled to match. About a third of those in the cells are within the radius.
    pub crowd: u32,
}

/// A particle and one of its neighbours, which is never itself.
pub struct Pair<'a> {
    /// The index of the neighbourhood.
    pub neighbourhood: usize,
    /// The particle, where the forces on it are sampled.
    pub own: Particle<'a>,
    /// The neighbour, likewise.
    pub other: Particle<'a>,
    /// From the particle to the neighbour.
    pub offset: Vec3,
    /// The square of its length, which can be 0.
    pub distance_squared: Float,
    terms: Vec<(String, usize, Traced)>,
}

impl Pair<'_> {
    /// Adds numbers or vectors to the particle's sum of a name. Each neighbourhood needs names of its own.
    pub fn add(&mut self, name: &str, term: impl Bundle<Traced>) {
        for (part, word) in term.to_words().into_iter().enumerate() {
            match self.terms.iter_mut().find(|known| (&*known.0, known.1) == (name, part)) {
                Some(known) => known.2 = (Float(known.2) + Float(word)).0,
                None => self.terms.push((name.to_owned(), part, word)),
            }
        }
    }
}

/// The sums of one neighbourhood.
#[derive(Clone, Debug)]
pub struct Sums {
    /// The group that gets them.
    pub group: usize,
    /// The columns that they go to.
    pub columns: Vec<usize>,
    /// The neighbours.
    pub sources: Load,
    /// Where the neighbours are of another group.
    pub targets: Option<Load>,
    /// The program that gives the radius.
    pub radius: usize,
    /// See [`Neighbourhood::crowd`].
    pub crowd: u32,
    /// The program of a pair.
    pub program: usize,
    /// Its inputs.
    pub layout: PairLayout,
}

fn input(column: usize, is_other: bool) -> usize {
    FIRST_COLUMN + 2 * column + usize::from(is_other)
}

impl Lowering<'_> {
    /// The sums that one module asks for.
    pub(super) fn sums(&mut self, module: (usize, usize)) -> Result<Vec<Sums>, Error> {
        let neighbourhoods = self.ask(module, |module, scope| module.neighbourhoods(scope)).1;
        neighbourhoods.iter().enumerate().map(|(index, near)| self.sums_of(module, index, near)).collect()
    }

    fn sums_of(&mut self, module: (usize, usize), index: usize, near: &Neighbourhood) -> Result<Sums, Error> {
        let (group, other_group) = (module.0, near.group.unwrap_or(module.0));
        let radius = self.ask(module, |module, scope| module.neighbourhoods(scope)[index].radius.store(0)).0;
        let (graph, columns) = self.ask(module, |module, scope| {
            let particle = |group, bank| {
                let mut particle = Particle::load(self.scope(group, true), group, bank);
                particle.begin_step(scope.step().into());
                particle.settle_life();
                particle.present = false.into();
                particle
            };
            let own = particle(group, |column| Column::Input(input(column, false)));
            let mut other = particle(other_group, |column| Column::Input(input(column, true)));
            let offset = Vec3::from([0, 1, 2].map(|axis| Float::load(Column::Input(axis))));
            (other.position, other.start) = (own.position + offset, own.position + offset);
            let distance_squared = Float::load(Column::Input(DISTANCE_SQUARED));
            let mut pair = Pair { neighbourhood: index, own, other, offset, distance_squared, terms: Vec::new() };
            module.pair(&pair.own.view().at(scope.site.clone()), &mut pair);
            store_all(pair.terms.iter().map(|term| term.2));
            let column = |(name, part, _): &(String, _, _)| {
                self.tables.borrow_mut().column(group, &sum_column(scope, name, *part))
            };
            pair.terms.iter().map(column).collect::<Vec<_>>()
        });

        let used = graph.columns();
        let used = |group: usize, is_other| -> Vec<_> {
            let all = 0..self.tables.borrow().columns[group].len();
            all.filter(|&column| used.contains(&Column::Input(input(column, is_other)))).collect()
        };
        let (own_columns, other_columns) = (used(group, false), used(other_group, true));
        let place = (column::POSITION..column::VELOCITY).collect::<Vec<_>>();
        let mut source_words = [&place[..], &other_columns].concat();
        let mut other: Vec<_> =
            place.iter().copied().chain(other_columns.iter().map(|&column| input(column, true))).collect();
        other.resize(other.len().next_multiple_of(4), UNUSED);
        let mut target_words = place;
        let words = if other_group == group { &mut source_words } else { &mut target_words };
        let mut word_of = |column| {
            words.extend((!words.contains(&column)).then_some(column));
            words.iter().position(|&known| known == column).expect("added above")
        };
        let own: Vec<_> = own_columns.iter().map(|&column| (word_of(column), input(column, false))).collect();
        let inputs =
            1 + other.iter().chain(own.iter().map(|own| &own.1)).fold(UNUSED, |most, &column| column.max(most));
        let other = other.as_chunks().0.to_vec();
        Ok(Sums {
            group,
            sources: self.load_columns(other_group, &source_words)?,
            targets: (other_group != group).then(|| self.load_columns(group, &target_words)).transpose()?,
            radius: self.add_other(group, Blocks::Single, radius)?,
            crowd: near.crowd,
            program: self.add_other(group, Blocks::Pairs, graph)?,
            layout: PairLayout { other, own, distance_squared: DISTANCE_SQUARED, inputs, sums: columns.len() },
            columns,
        })
    }

    /// Records of the sampled position, and then the rest of these columns as they are.
    fn load_columns(&mut self, group: usize, columns: &[usize]) -> Result<Load, Error> {
        self.load(group, |particle, _| {
            let rest = columns[column::VELOCITY..].iter();
            let rest = rest.map(|&column| {
                Traced::load(if column <= column::LIFETIME { Type::Float } else { Type::Uint }, Column::Input(column))
            });
            particle.sampled_position().to_words().into_iter().chain(rest).collect()
        })
    }
}
