//! Dates, in any spelling that can mean only one day.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

/// Whether it is a real date, written `YYYY-MM-DD`.
pub fn is_canonical(written: &str) -> bool {
    written.len() == 10 && written.parse::<Date>().is_ok_and(|date| date.to_string() == written)
}

/// The day that is meant. `02/05/2031` could be either of two, so it gives none.
pub fn read(written: &str) -> Option<Date> {
    let written = written.trim();
    let day = written.split(['T', 't', ' ']).next()?;
    let year_first = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d"].map(|format| (format, day));
    let compact = ("%Y%m%d", day.get(..8).filter(|_| day.bytes().take(8).all(|byte| byte.is_ascii_digit())));
    let named_month = ["%B %d, %Y", "%b %d, %Y", "%d %B %Y", "%d %b %Y", "%d-%b-%Y"].map(|format| (format, written));
    let spellings = year_first.into_iter().chain(compact.1.map(|digits| (compact.0, digits))).chain(named_month);
    let has_full_year = |date: &Date| (1970..=2999).contains(&date.year());
    spellings.filter_map(|(format, text)| Date::strptime(format, text).ok()).find(has_full_year)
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
