//! Particles as CSV, in the columns of the particle dump.

use csv::{ReaderBuilder, StringRecord, Trim};
use glimt_doc::unknown_name;

use super::malformed;
use crate::effect::{Assets, MAX_CAPACITY, Particles};
use crate::{Error, Fault, Place};

const COLUMNS: [&str; 20] = [
    "x", "y", "z", "vx", "vy", "vz", "r", "g", "b", "a", "scale", "mass", "angle", "frame", "spin", "age", "lifetime",
    "id", "step", "group",
];

/// Those from this one on hold whole numbers.
const ID: usize = 17;

/// The header may follow this many lines of titles or comments.
const MOST_TITLES: usize = 20;

fn column(name: &str) -> Option<usize> {
    COLUMNS.iter().position(|known| known.eq_ignore_ascii_case(name.trim_start_matches('#').trim()))
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes())
}

fn at(record: &StringRecord, error: Error) -> Error {
    error.at(Place { line: record.position().map_or(1, |position| position.line() as usize), column: 1 })
}

/// The delimiter under which a row has the columns x and y, and how many rows come before that.
fn find_header(text: &str) -> Result<(u8, usize), Error> {
    let is_header = |row: &StringRecord| [0, 1].iter().all(|&axis| row.iter().any(|name| column(name) == Some(axis)));
    let start = &text[..text.floor_char_boundary(1 << 20)];
    let under = |delimiter| {
        Some((
            delimiter,
            reader(start, delimiter)
                .records()
                .take(MOST_TITLES)
                .position(|row| row.is_ok_and(|row| is_header(&row)))?,
        ))
    };
    b",;\t|"
        .iter()
        .copied()
        .find_map(under)
        .ok_or_else(|| Error::new(Fault::Missing, "", "it needs a header row with the columns x, y and z"))
}

/// The numbers of each of [`COLUMNS`] that the file has.
#[derive(Default)]
struct Table {
    floats: [Vec<f32>; ID],
    ids: Vec<u64>,
    /// The step and the group of the first row.
    origin: [Option<u64>; 2],
    /// The first mark before decimals.
    decimal_mark: Option<char>,
}

impl Table {
    fn add(&mut self, column: usize, cell: &str) -> Result<(), Error> {
        let not_a =
            |what: &str| Error::new(Fault::WrongType, COLUMNS[column], format!("expected {what}, found {cell:.40?}"));
        let mark = cell.chars().find(|character| ['.', ','].contains(character));
        if mark.is_some_and(|mark| mark != *self.decimal_mark.get_or_insert(mark)) {
            return Err(not_a("a number without thousands separators, and with the same decimal mark as the others"));
        }
        let number = if mark == Some(',') { cell.replace(',', ".").into() } else { std::borrow::Cow::from(cell) };
        if column < ID {
            self.floats[column]
                .push(number.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| not_a("a number"))?);
            return Ok(());
        }
        let whole = number.parse().ok().filter(|number: &f64| number.fract() == 0.0 && *number >= 0.0);
        let whole = whole.ok_or_else(|| not_a("a whole number"))? as u64;
        if column == ID {
            self.ids.push(whole);
        } else if *self.origin[column - ID - 1].get_or_insert(whole) != whole {
            let message = format!("the rows are of more than one {}; keep those of one", COLUMNS[column]);
            return Err(Error::new(Fault::Duplicate, COLUMNS[column], message));
        }
        Ok(())
    }

    /// Some columns side by side, if the file has any of them.
    fn join<const N: usize>(&self, first: usize, absent: f32) -> Vec<[f32; N]> {
        let len = self.floats[first..][..N].iter().map(Vec::len).max().unwrap_or(0);
        (0..len)
            .map(|row| std::array::from_fn(|part| self.floats[first + part].get(row).copied().unwrap_or(absent)))
            .collect()
    }
}

/// Adds the particles to `assets`, and returns a warning for each column that is not used.
pub(super) fn read(text: &str, assets: &mut Assets, name: &str) -> Result<Vec<Error>, Error> {
    let (delimiter, titles) = find_header(text)?;
    let (mut reader, mut header) = (reader(text, delimiter), StringRecord::new());
    for _ in 0..=titles {
        reader.read_record(&mut header).map_err(malformed)?;
    }
    let columns: Vec<_> = header.iter().map(column).collect();
    if let Some(twice) =
        (0..COLUMNS.len()).find(|&known| columns.iter().filter(|&&column| column == Some(known)).count() > 1)
    {
        return Err(at(&header, Error::new(Fault::Duplicate, COLUMNS[twice], "there are two columns of this name")));
    }
    let has_color = [6, 7, 8].map(|channel| columns.contains(&Some(channel)));
    if has_color.contains(&true) && has_color.contains(&false) {
        return Err(at(&header, Error::new(Fault::Missing, "", "a colour needs all of the columns r, g and b")));
    }
    let unused = header.iter().filter(|name| !name.is_empty() && column(name).is_none()).take(MOST_TITLES);
    let warnings = unused
        .map(|name| at(&header, Error::new(Fault::UnknownField, "", unknown_name("column", name, COLUMNS))))
        .collect();

    let (mut table, mut row) = (Table::default(), StringRecord::new());
    while reader.read_record(&mut row).map_err(malformed)? {
        if row.iter().all(str::is_empty) || row[0].starts_with('#') {
            continue;
        }
        if row.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
            return Err(at(
                &row,
                malformed(format!("the row has {} cells, but the header has {}", row.len(), columns.len())),
            ));
        }
        if table.floats[0].len() == MAX_CAPACITY as usize {
            return Err(Error::new(Fault::TooLarge, "", format!("there are more than {MAX_CAPACITY} particles")));
        }
        for (index, column) in columns.iter().enumerate().filter_map(|(index, column)| Some((index, (*column)?))) {
            table.add(column, row.get(index).unwrap_or_default()).map_err(|error| at(&row, error))?;
        }
    }
    let [.., scales, masses, angles, frames, spins, ages, lifetimes] = &table.floats;
    let (positions, velocities, colors, ids) =
        (&table.join(0, 0.0), &table.join(3, 0.0), &table.join(6, 1.0), &table.ids);
    assets.insert_particles(
        name,
        &Particles { positions, velocities, ids, colors, scales, masses, angles, frames, spins, ages, lifetimes },
    )?;
    Ok(warnings)
}
