//! The one error type of running a program.

use std::fmt;

/// The result of anything that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The program or its inputs are wrong, or cannot be run.
    Invalid,
    /// The program ran, and one of its checks was false.
    CheckFailed,
    /// A bug in this project, not in the input.
    Internal,
}

impl ErrorKind {
    /// The exit status that the tools give for this kind.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Invalid | Self::Internal => 1,
            Self::CheckFailed => 3,
        }
    }
}

/// A failure, displayed as `FILE:LINE:COLUMN: error: MESSAGE`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// Why the run stopped.
    pub kind: ErrorKind,
    /// What went wrong, naming the values.
    pub message: String,
    /// `FILE:LINE:COLUMN` of the op at fault, where one is known.
    pub location: Option<String>,
}

impl Error {
    /// An error of kind [`ErrorKind::Invalid`], with no location yet.
    pub fn invalid(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Invalid, message: message.into(), location: None }
    }

    /// An error of kind [`ErrorKind::CheckFailed`], with no location yet.
    pub fn check_failed(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::CheckFailed, message: message.into(), location: None }
    }

    /// Runs `work`, and turns its panic into an error of kind [`ErrorKind::Internal`].
    #[doc(hidden)]
    pub fn catch<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let message = format!("internal error: {}", text.unwrap_or("a panic"));
            Err(Self { kind: ErrorKind::Internal, message, location: None })
        })
    }

    /// Gives the error a location unless it has one, so that the innermost op is the one reported.
    #[must_use]
    pub fn at(mut self, location: impl Into<String>) -> Self {
        self.location.get_or_insert_with(|| location.into());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        write!(f, "error: {}", self.message)
    }
}

impl std::error::Error for Error {}

/// Returns an [`ErrorKind::Invalid`] error with a formatted message.
#[macro_export]
macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::Error::invalid(format!($($message)+)).into())
    };
}

/// Returns an [`ErrorKind::Invalid`] error with a formatted message unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::bail!($($message)+)
        }
    };
}
