//! The clock of a router that nobody has set: it starts on Saturday, 1 January 2000.

use std::time::Duration;

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] = ["Sat", "Sun", "Mon", "Tue", "Wed", "Thu", "Fri"];
const DAY_SECONDS: u64 = 86_400;

/// As `show clock` prints it.
pub fn full(now: Duration) -> String {
    let (year, month, day) = date(now);
    let weekday = WEEKDAYS[(now.as_secs() / DAY_SECONDS % 7) as usize];
    format!("*{} UTC {weekday} {month} {day} {year}", time_of_day(now))
}

/// As a log line starts.
pub fn stamp(now: Duration) -> String {
    let (_, month, day) = date(now);
    format!("*{month} {day:2} {}", time_of_day(now))
}

fn time_of_day(now: Duration) -> String {
    let seconds = now.as_secs() % DAY_SECONDS;
    format!("{:02}:{:02}:{:02}.{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, now.subsec_millis())
}

fn date(now: Duration) -> (u64, &'static str, u64) {
    let (mut year, mut days) = (2000, now.as_secs() / DAY_SECONDS);
    loop {
        let february = if year % 4 == 0 { 29 } else { 28 };
        for (month, length) in MONTHS.into_iter().zip([31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]) {
            if days < length {
                return (year, month, days + 1);
            }
            days -= length;
        }
        year += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_roll_into_months_and_years() {
        assert_eq!(full(Duration::from_millis(3_723_004)), "*01:02:03.004 UTC Sat Jan 1 2000");
        assert_eq!(full(Duration::from_secs(425 * DAY_SECONDS)), "*00:00:00.000 UTC Thu Mar 1 2001");
    }
}
