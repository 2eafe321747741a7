//! Cost as a linear function of the input's size.

use serde::{Deserialize, Serialize};
use std::fmt;

/// `(slope * n + constant) / divisor`, in lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Formula {
    pub slope: i64,
    pub constant: i64,
    pub divisor: i64,
}

impl Formula {
    /// The line through all of the `(n, count)` points, if there is one. Two points always lie on a line, so it
    /// takes three different sizes to say so.
    pub fn fit(points: &[(u64, u64)]) -> Option<Formula> {
        let mut points: Vec<(i128, i128)> = points.iter().map(|&(n, count)| (n.into(), count.into())).collect();
        points.sort_unstable();
        points.dedup();
        let [(first_n, first), _, .., (last_n, last)] = points[..] else { return None };
        let common = greatest_common_divisor(last - first, last_n - first_n);
        let (slope, divisor) = ((last - first).checked_div(common)?, (last_n - first_n) / common);
        let constant = first * divisor - slope * first_n;
        let fits = divisor != 0 && points.iter().all(|&(n, count)| slope * n + constant == count * divisor);
        let [slope, constant, divisor] = [slope, constant, divisor].map(|part| i64::try_from(part).ok());
        Some(Formula { slope: slope?, constant: constant?, divisor: divisor? }).filter(|_| fits)
    }

    pub fn at(self, n: f64) -> f64 {
        (self.slope as f64 * n + self.constant as f64) / self.divisor as f64
    }
}

fn greatest_common_divisor(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { greatest_common_divisor(b, a % b) }
}

/// Such as `11n + 13`, `n - 1`, `5n/4 + 20` or `7`.
impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let over = |divisor: i64| if divisor == 1 { String::new() } else { format!("/{divisor}") };
        let common = greatest_common_divisor(self.constant.into(), self.divisor.into()) as i64;
        let constant = format!("{}{}", self.constant.abs() / common, over(self.divisor / common));
        match self.slope {
            0 => return write!(f, "{}{constant}", if self.constant < 0 { "-" } else { "" }),
            1 => write!(f, "n{}", over(self.divisor))?,
            slope => write!(f, "{slope}n{}", over(self.divisor))?,
        }
        match self.constant {
            0 => Ok(()),
            1.. => write!(f, " + {constant}"),
            _ => write!(f, " - {constant}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Formula;

    fn fit(points: &[(u64, u64)]) -> Option<String> {
        Formula::fit(points).map(|formula| formula.to_string())
    }

    #[test]
    fn fits_only_exact_lines() {
        assert_eq!(fit(&[(1, 24), (2, 35), (10, 123)]).unwrap(), "11n + 13");
        assert_eq!(fit(&[(1, 0), (2, 1), (3, 2)]).unwrap(), "n - 1");
        assert_eq!(fit(&[(4, 25), (8, 30), (16, 40)]).unwrap(), "5n/4 + 20");
        assert_eq!(fit(&[(1, 7), (2, 7), (3, 7)]).unwrap(), "7");
        assert_eq!(fit(&[(1, 1), (2, 4), (3, 9)]), None);
        assert_eq!(fit(&[(1, 1), (2, 4)]), None);
        assert_eq!(fit(&[(1, 1), (1, 2), (1, 3)]), None);
    }
}
