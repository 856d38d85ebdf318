//! Dates, in any spelling that can mean only one day.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

const YEAR_FIRST: [&str; 3] = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"];
const WITH_MONTH_NAME: [&str; 5] = ["%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y"];

/// Whether it is a real date, written `YYYY-MM-DD`.
pub fn is_canonical(written: &str) -> bool {
    written.len() == 10 && written.parse::<Date>().is_ok_and(|date| date.to_string() == written)
}

/// The day that is meant. `02/05/2031` could be either of two, so it gives none.
pub fn read(written: &str) -> Option<Date> {
    let written = written.trim();
    let day = written.split(['T', 't', ' ']).next()?;
    let read_as = |format: &str, text: &str| {
        let date = Date::strptime(format, text).ok()?;
        // `%Y` also takes a year of two digits, which could be a day.
        if (1970..=2999).contains(&date.year()) { Some(date) } else { None }
    };
    if let Some(date) = YEAR_FIRST.iter().find_map(|format| read_as(format, day)) {
        return Some(date);
    }
    if let Some(digits) = day.get(..8)
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && let Some(date) = read_as("%Y%m%d", digits)
    {
        return Some(date);
    }
    WITH_MONTH_NAME.iter().find_map(|format| read_as(format, written))
}

/// A time without a zone is in UTC, and a bare date is the start of its day.
pub fn moment(written: &str) -> Option<Timestamp> {
    let civil = || written.parse::<DateTime>().ok().or_else(|| read(written).map(DateTime::from));
    written.parse().ok().or_else(|| TimeZone::UTC.to_timestamp(civil()?).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_day_is_the_one_written_whatever_the_zone() {
        for written in ["2031-05-04", "2031-05-04T23:00:00.120-07:00", "2031/5/4", "2031-05-04 10:00"] {
            assert_eq!(read(written), Some(jiff::civil::date(2031, 5, 4)), "{written}");
        }
        assert_eq!(["04/05/2031", "31-05-04", "2031-02-30", "soon"].map(read), [None; 4]);
    }

    #[test]
    fn only_a_clear_spelling_is_read() {
        for clear in ["2031-05-02T23:10:00+02:00", "2031-5-2", "2031/05/02 08:00", "20310502090000Z", "May 2, 2031"] {
            assert_eq!(read(clear), Some(jiff::civil::date(2031, 5, 2)), "{clear}");
            assert!(!is_canonical(clear));
        }
        for unclear in ["02/05/2031", "31-05-02", "2031-02-30", "2031-05", "soon"] {
            assert_eq!(read(unclear), None, "{unclear}");
        }
    }
}
