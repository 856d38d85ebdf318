//! A document's health from 0 to 100, and the bands that scores and their parts fall in.

use std::ops::RangeInclusive;

use serde::Serialize;

/// Days since the last commit, and the score for that age; straight lines join the points. At 14 and 30 days,
/// where the age changes band, so does its score.
const AGE_CURVE: [(f64, f64); 4] = [(0.0, 100.0), (14.0, 80.0), (30.0, 50.0), (80.0, 0.0)];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Band {
    Green,
    Yellow,
    Red,
}

impl Band {
    fn of_percent(percent: f64, yellow: RangeInclusive<f64>) -> Self {
        if percent > *yellow.end() {
            Self::Green
        } else if percent < *yellow.start() {
            Self::Red
        } else {
            Self::Yellow
        }
    }
}

/// How many of some things are valid. With none at all, the measure does not apply.
#[derive(Debug, Default, Clone, Copy, PartialEq, Serialize)]
pub struct Ratio {
    pub valid: usize,
    pub total: usize,
}

impl Ratio {
    pub fn percent(self) -> Option<f64> {
        if self.total == 0 {
            return None;
        }
        Some(100.0 * self.valid as f64 / self.total as f64)
    }

    pub fn count(&mut self, holds: bool) {
        self.valid += usize::from(holds);
        self.total += 1;
    }

    pub fn broken(self) -> usize {
        self.total - self.valid
    }
}

#[derive(Debug, Default, Clone, Copy)]
pub struct Measures {
    pub age_days: Option<u32>,
    pub paths: Ratio,
    pub coverage: Ratio,
    pub commands: Ratio,
}

impl Measures {
    /// `None` for a document that cites nothing that could be checked: age alone does not make it false.
    pub fn score(&self) -> Option<Score> {
        if [self.paths, self.coverage, self.commands].iter().all(|ratio| ratio.total == 0) {
            return None;
        }
        self.weighted_mean()
    }

    /// Of the measures that apply.
    fn weighted_mean(&self) -> Option<Score> {
        let weighted = [
            (25.0, self.age_days.map(age_score)),
            (40.0, self.paths.percent()),
            (25.0, self.coverage.percent()),
            (10.0, self.commands.percent()),
        ];
        Score::mean(weighted.into_iter().filter_map(|(weight, value)| Some((weight, value?))))
    }

    pub fn age_band(&self) -> Option<Band> {
        Some(match self.age_days? {
            ..14 => Band::Green,
            14..=30 => Band::Yellow,
            31.. => Band::Red,
        })
    }

    pub fn paths_band(&self) -> Option<Band> {
        self.paths.percent().map(|percent| Band::of_percent(percent, 80.0..=95.0))
    }

    pub fn coverage_band(&self) -> Option<Band> {
        self.coverage.percent().map(|percent| Band::of_percent(percent, 50.0..=80.0))
    }

    pub fn commands_band(&self) -> Option<Band> {
        let percent = self.commands.percent()?;
        if self.commands.broken() == 0 {
            return Some(Band::Green);
        }
        Some(Band::of_percent(percent, 80.0..=100.0))
    }
}

/// Kept unrounded, so that the overall score is rounded once.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Score(f64);

impl Score {
    pub fn overall(scores: impl IntoIterator<Item = Self>) -> Option<Self> {
        Self::mean(scores.into_iter().map(|score| (1.0, score.0)))
    }

    fn mean(weighted: impl Iterator<Item = (f64, f64)>) -> Option<Self> {
        let (weights, sum) =
            weighted.fold((0.0, 0.0), |(weights, sum), (weight, value)| (weights + weight, sum + weight * value));
        if weights > 0.0 { Some(Self(sum / weights)) } else { None }
    }

    pub fn rounded(self) -> u32 {
        // An exact half may come out of the arithmetic a hair too low.
        (self.0 + 1e-9).round() as u32
    }

    pub fn band(self) -> Band {
        match self.rounded() {
            ..50 => Band::Red,
            50..80 => Band::Yellow,
            80.. => Band::Green,
        }
    }
}

fn age_score(days: u32) -> f64 {
    let days = f64::from(days);
    let mut segments = AGE_CURVE.iter().zip(&AGE_CURVE[1..]);
    segments
        .find(|(_, (end, _))| days <= *end)
        .map_or(0.0, |((start, from), (end, to))| from + (to - from) * (days - start) / (end - start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measures(age_days: Option<u32>, percents: [Option<usize>; 3]) -> Measures {
        let [paths, coverage, commands] =
            percents.map(|percent| percent.map_or_else(Ratio::default, |valid| Ratio { valid, total: 100 }));
        Measures { age_days, paths, coverage, commands }
    }

    #[test]
    fn scores_weigh_the_measures_that_apply() {
        let cases = [
            (Some(12), [Some(100), Some(80), Some(100)], 91, Band::Green),
            (Some(45), [Some(72), Some(40), None], 53, Band::Yellow),
            (Some(60), [Some(60), Some(20), None], 38, Band::Red),
            (Some(14), [None; 3], 80, Band::Green),
            (Some(15), [None; 3], 78, Band::Yellow),
            (Some(30), [None; 3], 50, Band::Yellow),
            (Some(31), [None; 3], 49, Band::Red),
            (Some(4000), [None; 3], 0, Band::Red),
            (Some(0), [None, Some(59), None], 80, Band::Green),
            (None, [Some(50), None, Some(100)], 60, Band::Yellow),
        ];
        for (age, percents, expected, band) in cases {
            let score = measures(age, percents).weighted_mean().unwrap();
            assert_eq!((score.rounded(), score.band()), (expected, band), "{age:?} {percents:?}");
        }
        assert_eq!(measures(Some(4000), [None; 3]).score(), None);
    }

    #[test]
    fn the_overall_score_is_rounded_once() {
        assert_eq!(Score::overall([Score(79.5), Score(79.5), Score(78.6)]).unwrap().rounded(), 79);
    }

    #[test]
    fn each_measure_has_its_own_bands() {
        let cases = [
            (13, [96, 81, 100], Band::Green),
            (14, [95, 80, 99], Band::Yellow),
            (30, [80, 50, 80], Band::Yellow),
            (31, [79, 49, 79], Band::Red),
        ];
        for (age, percents, band) in cases {
            let it = measures(Some(age), percents.map(Some));
            assert_eq!([it.age_band(), it.paths_band(), it.coverage_band(), it.commands_band()], [Some(band); 4]);
        }
    }
}
