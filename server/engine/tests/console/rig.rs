//! A console whose device is played by the test.
//!
//! In a script, `<<300>>` is a pause of 300 ms, and `<<=keys>>` waits for exactly those keys. Every key that is sent
//! must be awaited, so each test also shows that nothing else was typed. Where the keys are a line and its Enter, and
//! the script goes on with that line, the device echoes it before the Enter comes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use eve_iac_engine::*;

/// Longer than any timeout that the tests give.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Rig {
    pub console: Console,
    pub settings: Settings,
    /// Those of the calls that follow.
    pub session: Option<String>,
    pub wake: bool,
    pub now: Instant,
    trickles: bool,
    /// Patterns get all the steps that they need before the clock moves.
    pub catches_up: bool,
    /// Each exec also follows its output, which must come out the same.
    pub follows: bool,
    followed: HashMap<CallId, String>,
    /// All but those of the execs that follow.
    pub events: Vec<(Option<CallId>, Event)>,
    pub token: Option<&'static str>,
    typed: Vec<u8>,
    replies: HashMap<CallId, Reply>,
    calls: CallId,
}

/// Runs a test with each text in one read, and a byte at a time as on a 9600 baud line; with outputs followed, and not.
pub fn each_way(test: impl Fn(&mut Rig)) {
    for (trickles, follows) in [(false, false), (true, false), (false, true), (true, true)] {
        println!("a byte at a time: {trickles}, followed: {follows}");
        let mut rig = Rig { trickles, follows, ..Rig::new() };
        test(&mut rig);
        rig.is_left_alone();
    }
}

/// The same, on a console that shows this prompt.
pub fn at(prompt: &str, test: impl Fn(&mut Rig)) {
    each_way(|rig| test(rig.plays(prompt).plays("<<3000>>")));
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn exec(command: &str) -> ExecRequest {
    let (command, timeout) = (command.to_owned(), ms(20_000));
    ExecRequest { command, timeout, max_output_bytes: 4 << 20, ..ExecRequest::default() }
}

pub fn interrupting(command: &str) -> ExecRequest {
    ExecRequest { interrupt: true, ..exec(command) }
}

pub fn step(expect: &str, send: Option<Keys>) -> Step {
    Step {
        expect: (!expect.is_empty()).then(|| Pattern::new(expect).unwrap()),
        send,
        timeout: ms(10_000),
        ..Step::default()
    }
}

pub fn run(steps: Vec<Step>) -> Request {
    Request::Run(RunRequest { steps, timeout: None, only_if_cued: false })
}

pub fn line(text: &str) -> Option<Keys> {
    Some(Keys::Line(text.to_owned()))
}

pub fn wait(pattern: &str) -> WaitRequest {
    WaitRequest {
        pattern: Pattern::new(pattern).unwrap(),
        timeout: ms(20_000),
        from: Some(0),
        raw: false,
        observe: false,
    }
}

impl Rig {
    pub fn new() -> Self {
        Self::after(None)
    }

    /// `left` is how the last Hub left the console.
    pub fn after(left: Option<Unfinished>) -> Self {
        Self::with(left, Budget::new(1 << 30))
    }

    pub fn with(left: Option<Unfinished>, budget: Budget) -> Self {
        let (now, mut ids) = (Instant::now(), 0..);
        let new_id = Box::new(move || ids.next().unwrap().to_string());
        let mut console = Console::new(Dialects::built_in(), budget, new_id, left, now);
        console.connected(Wire::Bytes, now);
        let (settings, session, wake, trickles, typed, replies, calls) = Default::default();
        let (follows, followed, events, token) = Default::default();
        Self {
            console,
            settings,
            session,
            wake,
            now,
            trickles,
            catches_up: true,
            follows,
            followed,
            events,
            token,
            typed,
            replies,
            calls,
        }
    }

    pub fn advance(&mut self) {
        self.console.advance(true, self.now);
        while self.catches_up && self.console.is_behind() {
            self.console.advance(true, self.now);
        }
        self.typed.extend(self.console.take_outgoing());
        for (id, event) in self.console.take_events() {
            match (id.and_then(|id| self.followed.get_mut(&id)), event) {
                (Some(text), Event::Data { bytes, .. }) => *text += str::from_utf8(&bytes).unwrap(),
                (Some(text), Event::Gap { seq, end }) => *text += &format!("<{} lost>", end - seq),
                (Some(_), _) => {}
                (None, event) => self.events.push((id, event)),
            }
        }
        self.replies.extend(self.console.take_replies());
    }

    /// What the exec that follows has been given so far.
    pub fn followed(&self, id: CallId) -> &str {
        &self.followed[&id]
    }

    /// Moves the clock from one due time to the next.
    fn pass_until(&mut self, limit: Duration, done: impl Fn(&Self) -> bool) {
        let end = self.now + limit;
        while self.now < end && !done(self) {
            self.now = self.console.due().map_or(end, |due| due.clamp(self.now + ms(1).min(end - self.now), end));
            self.advance();
        }
    }

    pub fn shows(&mut self, bytes: &[u8]) {
        for read in bytes.chunks(if self.trickles { 1 } else { usize::MAX }) {
            self.console.receive(read, self.now);
            self.advance();
            self.pass_until(ms(self.trickles.into()), |_| false);
        }
    }

    pub fn shows_at_once(&mut self, text: &str) {
        self.console.receive(text.as_bytes(), self.now);
        self.advance();
    }

    #[track_caller]
    pub fn plays(&mut self, script: &str) -> &mut Self {
        let mut parts = script.split("<<");
        self.shows(parts.next().unwrap().as_bytes());
        for part in parts {
            let (direction, mut text) = part.split_once(">>").unwrap();
            match direction.strip_prefix('=') {
                Some(keys) => {
                    let line = keys.strip_suffix('\r').filter(|line| !line.is_empty() && text.starts_with(line));
                    if let Some(line) = line {
                        self.pass_until(PATIENCE, |rig| rig.typed.len() >= line.len());
                        if self.typed == line.as_bytes() {
                            self.typed.clear();
                            self.shows(line.as_bytes());
                            self.typed.splice(..0, line.bytes());
                            text = &text[line.len()..];
                        }
                    }
                    self.awaits(keys);
                }
                None => {
                    self.pass_until(ms(direction.parse().unwrap()), |_| false);
                    self.is_left_alone();
                }
            }
            self.shows(text.as_bytes());
        }
        self
    }

    #[track_caller]
    pub fn awaits(&mut self, keys: &str) -> &mut Self {
        self.pass_until(PATIENCE, |rig| rig.typed.len() >= keys.len());
        assert_eq!(String::from_utf8_lossy(&std::mem::take(&mut self.typed)), keys);
        self
    }

    #[track_caller]
    pub fn is_left_alone(&self) {
        assert_eq!(String::from_utf8_lossy(&self.typed), "", "these keys were not expected");
    }

    pub fn call(&mut self, mut request: Request) -> CallId {
        self.calls += 1;
        if let Request::Exec(exec) = &mut request {
            exec.follow |= self.follows && !exec.raw && exec.max_output_bytes >= 4 << 20;
            self.followed.extend(exec.follow.then(|| (self.calls, String::new())));
        }
        let (session, settings) = (self.session.clone(), Arc::new(self.settings.clone()));
        let call = Call {
            request,
            session,
            owner: format!("client {}", self.calls),
            token: self.token.map(Into::into),
            settings,
            wake: self.wake,
        };
        self.console.submit(self.calls, call, self.now);
        self.advance();
        self.calls
    }

    #[track_caller]
    pub fn reply(&mut self, id: CallId) -> Outcome {
        self.pass_until(PATIENCE, |rig| rig.replies.contains_key(&id));
        self.is_left_alone();
        let reply = self.replies.remove(&id).expect("no reply came");
        if let (Some(followed), Body::Exec(executed), true) = (self.followed.get(&id), &reply.body, self.follows) {
            assert_eq!(*followed, executed.output, "what was followed is not the output");
        }
        Outcome(reply)
    }

    pub fn is_answered(&self, id: CallId) -> bool {
        self.replies.contains_key(&id)
    }

    /// Makes a call, and plays the device's side of it.
    #[track_caller]
    pub fn during(&mut self, request: Request, script: &str) -> Outcome {
        let id = self.call(request);
        self.plays(script).reply(id)
    }

    #[track_caller]
    pub fn exec(&mut self, request: ExecRequest, script: &str) -> Outcome {
        self.during(Request::Exec(request), script)
    }

    /// The device gets the command and Enter, and plays `script`.
    #[track_caller]
    pub fn sends(&mut self, command: &str, script: &str) -> Outcome {
        self.exec(exec(command), &format!("<<={command}\r>>{script}"))
    }

    /// The device answers the command's keys with `echo`, gets Enter, and plays `script`.
    #[track_caller]
    pub fn echoes(&mut self, command: &str, echo: &str, script: &str) -> Outcome {
        self.exec(exec(command), &format!("<<={command}>>{echo}<<=\r>>{script}"))
    }

    /// The same, after a plain echo.
    #[track_caller]
    pub fn asks(&mut self, command: &str, script: &str) -> Outcome {
        self.sends(command, &format!("{command}\r\n{script}"))
    }

    /// Nothing of the last command reaches the next.
    #[track_caller]
    pub fn still_works(&mut self, prompt: &str) {
        self.asks("next", &format!("fine\r\n{prompt}")).prints("fine\n");
    }

    pub fn open(&mut self, mode: Mode) -> String {
        self.during(Request::Open { mode, ttl: None }, "").0.session.unwrap().id
    }

    pub fn attach(&mut self, mode: Mode) -> CallId {
        self.call(Request::Watch(WatchRequest {
            after_seq: None,
            max_bytes: None,
            attach: Some(mode),
            patient: false,
            size: None,
        }))
    }

    pub fn press(&mut self, id: CallId, keys: &str) -> &mut Self {
        self.console.press(id, keys.as_bytes(), self.now);
        self.advance();
        self
    }

    pub fn history(&mut self) -> String {
        let reply = self.during(Request::History { max_bytes: RING_BYTES, after_seq: None }, "").0;
        let Body::History(history) = reply.body else { panic!("no history") };
        String::from_utf8_lossy(&history.data).into_owned()
    }

    pub fn dialect(&self) -> String {
        self.console.status(self.now).dialect
    }

    pub fn redial(&mut self) {
        self.console.disconnected(self.now);
        self.console.connected(Wire::Bytes, self.now);
        self.advance();
    }
}

pub struct Outcome(pub Reply);

impl Outcome {
    #[track_caller]
    pub fn executed(&self) -> &Executed {
        let Body::Exec(executed) = &self.0.body else { panic!("not an exec's reply: {:?}", self.0.fault) };
        executed
    }

    #[track_caller]
    pub fn ran(self) -> Ran {
        let Body::Run(ran) = self.0.body else { panic!("not a run's reply: {:?}", self.0.fault) };
        ran
    }

    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.0.fault, None);
        self
    }

    #[track_caller]
    pub fn prints(self, output: &str) -> Self {
        assert_eq!((&self.0.fault, self.executed().output.as_str()), (&None, output));
        self
    }

    #[track_caller]
    pub fn ends_at(self, prompt: &str, phase: Phase) -> Self {
        assert_eq!((self.0.prompt.as_str(), self.0.phase), (prompt, phase));
        self
    }

    #[track_caller]
    pub fn fails(self, code: Code) -> Self {
        assert_eq!(self.0.fault.as_ref().map(|fault| fault.code), Some(code), "{:?}", self.0.fault);
        self
    }

    #[track_caller]
    pub fn complains(self, device_error: &str) -> Self {
        assert_eq!((&self.0.fault, self.executed().device_error.as_str()), (&None, device_error));
        self
    }
}
