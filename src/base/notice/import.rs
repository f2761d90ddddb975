//! What reading another tool's file left out or had to assume.

use std::fmt::{self, Display};

#[derive(Clone, Debug, PartialEq)]
pub enum ImportNotice {}

impl ImportNotice {
    pub fn code(&self) -> &'static str {
        match *self {}
    }
}

impl Display for ImportNotice {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}
