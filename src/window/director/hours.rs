//! Opening hours, in local time.

use std::str::FromStr;

use jiff::civil::{DateTime, Time};

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// Such as `10:00-18:00` or `tue-fri,sun 20:00-02:00`. Hours that pass midnight belong to the day that they start on.
#[derive(Clone, Debug)]
pub struct Hours {
    days: [bool; 7],
    opens: Time,
    closes: Time,
}

impl Hours {
    pub fn include(&self, moment: DateTime) -> bool {
        let (today, time) = (moment.weekday().to_monday_zero_offset() as usize, moment.time());
        let overnight = self.closes <= self.opens;
        (self.days[today] && time >= self.opens && (overnight || time < self.closes))
            || (overnight && self.days[(today + 6) % 7] && time < self.closes)
    }
}

impl FromStr for Hours {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let day = |name: &str| DAYS.iter().position(|day| day.eq_ignore_ascii_case(name.trim()));
        let time = |text: &str| Time::strptime("%H:%M", if text == "24:00" { "00:00" } else { text }).ok();
        let parse = || {
            let (spans, times) = text.trim().rsplit_once(' ').unwrap_or(("mon-sun", text.trim()));
            let mut days = [false; 7];
            for span in spans.split(',') {
                let (first, last) = span.split_once('-').unwrap_or((span, span));
                let (first, last) = (day(first)?, day(last)?);
                (first..=first + (last + 7 - first) % 7).for_each(|day| days[day % 7] = true);
            }
            let (opens, closes) = times.split_once('-')?;
            Some(Self { days, opens: time(opens)?, closes: time(closes)? })
        };
        parse().ok_or("expected 10:00-18:00, or days and times such as \"tue-sun 10:00-18:00\"")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_follow_days_and_pass_midnight() {
        // 1 January 2024 was a Monday.
        let open = |hours: &str, day, hour| {
            hours.parse::<Hours>().unwrap().include(jiff::civil::date(2024, 1, day).at(hour, 0, 0, 0))
        };
        assert!(open("10:00-18:00", 1, 10) && !open("10:00-18:00", 1, 18) && !open("10:00-18:00", 1, 9));
        assert!(!open("tue-sun 10:00-18:00", 1, 12) && open("tue-sun 10:00-18:00", 7, 12));
        assert!(open("sat-mon,wed 9:00-24:00", 1, 23) && !open("sat-mon,wed 9:00-24:00", 2, 0));
        assert!(open("fri 20:00-02:00", 6, 1) && !open("fri 20:00-02:00", 5, 1) && !open("fri 20:00-02:00", 6, 21));
        assert!(["", "10-18", "funday 10:00-18:00", "25:00-26:00"].iter().all(|text| text.parse::<Hours>().is_err()));
    }
}
