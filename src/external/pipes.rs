//! Reading from and writing to a child process, with timeouts.
//!
//! Unix polls the pipe, so a move costs no hand-over to another thread. Elsewhere a thread for each
//! pipe does the blocking.

#[cfg(unix)]
pub use self::polled::{Incoming, Outgoing};
#[cfg(not(unix))]
pub use self::threaded::{Incoming, Outgoing};

#[cfg(unix)]
mod polled {
    use std::io::{self, ErrorKind, Read, Write};
    use std::os::fd::AsFd;
    use std::process::{ChildStdin, ChildStdout};
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};

    fn is_ready(pipe: &impl AsFd, wanted: PollFlags, wait: Duration) -> bool {
        let wait = wait.try_into().unwrap_or_default();
        poll(&mut [PollFd::new(pipe, wanted)], Some(&wait)).is_ok_and(|ready| ready > 0)
    }

    pub struct Incoming {
        pipe: ChildStdout,
        chunk: Box<[u8]>,
    }

    impl Incoming {
        pub fn new(pipe: ChildStdout) -> io::Result<Self> {
            Ok(Self { pipe, chunk: vec![0; 1 << 14].into() })
        }

        /// Appends what arrives within `wait`. False once the pipe has closed.
        pub fn read(&mut self, into: &mut Vec<u8>, wait: Duration) -> bool {
            if !is_ready(&self.pipe, PollFlags::IN, wait) {
                return true;
            }
            let count = self.pipe.read(&mut self.chunk).unwrap_or(0);
            into.extend_from_slice(&self.chunk[..count]);
            count > 0
        }
    }

    pub struct Outgoing(ChildStdin);

    impl Outgoing {
        pub fn new(pipe: ChildStdin) -> io::Result<Self> {
            rustix::io::ioctl_fionbio(&pipe, true)?;
            Ok(Self(pipe))
        }

        /// How many bytes went out within `wait`. None once the pipe has closed.
        pub fn write(&mut self, bytes: &[u8], wait: Duration) -> Option<usize> {
            match self.0.write(bytes) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    is_ready(&self.0, PollFlags::OUT, wait);
                    Some(0)
                }
                written => written.ok(),
            }
        }
    }
}

#[cfg(any(test, not(unix)))]
mod threaded {
    use std::io::{self, Read, Write};
    use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, TrySendError, sync_channel};
    use std::thread;
    use std::time::Duration;

    const CHUNKS_IN_FLIGHT: usize = 16;

    pub struct Incoming(Receiver<Vec<u8>>);

    impl Incoming {
        pub fn new(mut pipe: impl Read + Send + 'static) -> io::Result<Self> {
            let (sender, receiver) = sync_channel(CHUNKS_IN_FLIGHT);
            thread::Builder::new().spawn(move || {
                let mut chunk = [0; 1 << 14];
                while let Ok(count @ 1..) = pipe.read(&mut chunk)
                    && sender.send(chunk[..count].to_vec()).is_ok()
                {}
            })?;
            Ok(Self(receiver))
        }

        pub fn read(&mut self, into: &mut Vec<u8>, wait: Duration) -> bool {
            self.0.recv_timeout(wait).map(|chunk| into.extend(chunk))
                != Err(RecvTimeoutError::Disconnected)
        }
    }

    pub struct Outgoing(SyncSender<Vec<u8>>);

    impl Outgoing {
        pub fn new(mut pipe: impl Write + Send + 'static) -> io::Result<Self> {
            let (sender, receiver) = sync_channel::<Vec<u8>>(CHUNKS_IN_FLIGHT);
            thread::Builder::new()
                .spawn(move || receiver.iter().try_for_each(|chunk| pipe.write_all(&chunk)))?;
            Ok(Self(sender))
        }

        pub fn write(&mut self, bytes: &[u8], wait: Duration) -> Option<usize> {
            match self.0.try_send(bytes.to_vec()) {
                Ok(()) => Some(bytes.len()),
                Err(TrySendError::Disconnected(_)) => None,
                Err(TrySendError::Full(_)) => {
                    thread::sleep(wait);
                    Some(0)
                }
            }
        }
    }

    #[test]
    fn bytes_pass_through_and_then_the_pipe_closes() {
        let (reader, writer) = io::pipe().unwrap();
        let mut incoming = Incoming::new(reader).unwrap();
        let mut received = Vec::new();
        assert!(incoming.read(&mut received, Duration::ZERO));
        assert_eq!(Outgoing::new(writer).unwrap().write(b"hello\n", Duration::ZERO), Some(6));
        while incoming.read(&mut received, Duration::from_secs(1)) {}
        assert_eq!(received, b"hello\n");
    }
}
