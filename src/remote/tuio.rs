//! TUIO 1.1: each tracker's `alive` and `set` messages gather into a frame, which `fseq` applies or drops.
//!
//! Only applied frames count as signs of life. So a tracker whose frames all look late, because it restarted within
//! its first hundred, times out like a dead one and is then heard afresh.

use std::net::SocketAddr;
use std::time::Instant;

use rosc::OscType;

use super::contacts::{Key, MAX_CONTACTS, Press, Sample, TIMEOUT};
use super::fault::Fault;
use super::inbox::Update;
use super::packet::{integer, position};

pub(super) const MAX_TRACKERS: usize = 16;

/// A frame further behind than this is not late: the tracker has started again.
const MAX_LATENESS: i64 = 100;

/// Each profile's name and how many arguments lie between the session id and x in its `set`. When a session is in
/// several profiles, the first gives its place: a fingertip is more exact than the centre of its blob.
const PROFILES: [(&str, usize); 3] = [("2Dcur", 0), ("2Dobj", 1), ("2Dblb", 0)];

/// What a profile has said since the last `fseq`.
#[derive(Default)]
struct Draft {
    alive: Option<Vec<i64>>,
    moves: Vec<(i64, [f32; 2])>,
}

/// A profile as of its last applied frame.
#[derive(Default)]
struct Profile {
    /// The sessions that are alive, each with its place once a `set` has given one.
    sessions: Vec<(i64, Option<[f32; 2]>)>,
    frame: Option<i64>,
    applied: Option<Instant>,
}

impl Profile {
    fn is_live(&self, now: Instant) -> bool {
        self.applied.is_some_and(|applied| now.saturating_duration_since(applied) < TIMEOUT)
    }

    fn place(&self, session: i64) -> Option<[f32; 2]> {
        self.sessions.iter().find(|(id, _)| *id == session)?.1
    }

    /// Forgets everything. Here and below, `touched` gains the sessions that need reporting.
    fn reset(&mut self, touched: &mut Vec<i64>) {
        touched.extend(std::mem::take(self).sessions.into_iter().map(|(session, _)| session));
    }

    fn apply(&mut self, draft: Draft, now: Instant, touched: &mut Vec<i64>) {
        if let Some(alive) = draft.alive {
            touched.extend(self.sessions.iter().map(|(session, _)| session).chain(&alive));
            self.sessions = alive.into_iter().map(|session| (session, self.place(session))).collect();
            self.applied = Some(now);
        }
        for (session, at) in draft.moves {
            if let Some((_, place)) = self.sessions.iter_mut().find(|(id, _)| *id == session) {
                *place = Some(at);
                touched.push(session);
                self.applied = Some(now);
            }
        }
    }
}

struct Tracker {
    serial: u64,
    sender: SocketAddr,
    /// Empty if the sender gives none.
    source: String,
    heard: Instant,
    /// Whether the sender's next messages are this tracker's. A `source` holds until its `fseq`.
    is_speaking: bool,
    drafts: [Draft; PROFILES.len()],
    profiles: [Profile; PROFILES.len()],
}

impl Tracker {
    /// Applies the drafts of all profiles, because some senders close all three with a single `fseq`.
    fn end_frame(&mut self, profile: usize, frame: i64, now: Instant, updates: &mut Vec<Update>) {
        self.is_speaking = false;
        let drafts = std::mem::take(&mut self.drafts);
        let mut touched = Vec::new();
        // A negative number marks a repeat, which has no place in the sequence.
        let behind = self.profiles[profile].frame.filter(|_| frame >= 0).map_or(0, |newest| newest - frame);
        let was_live = self.profiles[profile].is_live(now);
        if was_live && (1..=MAX_LATENESS).contains(&behind) {
            return;
        }
        for (index, state) in self.profiles.iter_mut().enumerate() {
            if !state.is_live(now) || (index == profile && behind > MAX_LATENESS) {
                state.reset(&mut touched);
            }
        }
        // Reported apart, so that a session id used again after a restart is a new pointer and not a leap.
        self.report(&mut touched, updates);
        for (state, draft) in self.profiles.iter_mut().zip(drafts) {
            state.apply(draft, now, &mut touched);
        }
        if frame >= 0 {
            self.profiles[profile].frame = Some(frame);
        }
        self.report(&mut touched, updates);
    }

    fn report(&self, touched: &mut Vec<i64>, updates: &mut Vec<Update>) {
        touched.sort_unstable();
        touched.dedup();
        updates.extend(touched.drain(..).map(|session| {
            let key = Key::Tuio { tracker: self.serial, session };
            let place = self.profiles.iter().find_map(|profile| profile.place(session));
            place.map_or(Update::Lift(key), |at| Update::Point(key, Sample { at, press: Press::Touch }))
        }));
    }

    fn has_contacts(&self, now: Instant) -> bool {
        self.profiles.iter().any(|profile| profile.is_live(now) && !profile.sessions.is_empty())
    }
}

/// The trackers on one socket, told apart by sender and source name.
#[derive(Default)]
pub(super) struct Trackers {
    known: Vec<Tracker>,
    next_serial: u64,
}

impl Trackers {
    /// Reads a message whose address is `/tuio/` followed by `profile`.
    pub fn interpret(
        &mut self,
        profile: &str,
        args: &[OscType],
        sender: SocketAddr,
        now: Instant,
        updates: &mut Vec<Update>,
    ) -> Result<(), Fault> {
        let profile = PROFILES.iter().position(|(name, _)| *name == profile).ok_or(Fault::Address)?;
        let [OscType::String(verb), args @ ..] = args else { return Err(Fault::Arguments) };
        match (verb.as_str(), args) {
            ("source", [OscType::String(source), ..]) => {
                self.speaker(sender, Some(source), now)?;
            }
            ("alive", sessions) => {
                let alive = sessions.iter().take(MAX_CONTACTS).map(integer).collect::<Result<_, _>>()?;
                self.speaker(sender, None, now)?.drafts[profile].alive = Some(alive);
            }
            ("set", [session, rest @ ..]) => {
                let Some([x, y, ..]) = rest.get(PROFILES[profile].1..) else { return Err(Fault::Arguments) };
                let (session, at) = (integer(session)?, position(x, y)?);
                let moves = &mut self.speaker(sender, None, now)?.drafts[profile].moves;
                moves.retain(|(id, _)| *id != session);
                if moves.len() == MAX_CONTACTS {
                    return Err(Fault::TooManyContacts);
                }
                moves.push((session, at));
            }
            ("fseq", [frame, ..]) => {
                let frame = integer(frame)?;
                self.speaker(sender, None, now)?.end_frame(profile, frame, now, updates);
            }
            _ => return Err(Fault::Arguments),
        }
        Ok(())
    }

    /// The tracker that `source` names, or else the one whose frame the sender is in the middle of.
    fn speaker(&mut self, sender: SocketAddr, source: Option<&str>, now: Instant) -> Result<&mut Tracker, Fault> {
        let speaking = self.known.iter().position(|tracker| tracker.sender == sender && tracker.is_speaking);
        let index = match (speaking, source) {
            (Some(index), None) => index,
            _ => self.find_or_admit(sender, source.unwrap_or_default(), now)?,
        };
        if let Some(previous) = speaking {
            self.known[previous].is_speaking = false;
        }
        let tracker = &mut self.known[index];
        tracker.is_speaking = true;
        tracker.heard = now;
        Ok(tracker)
    }

    fn find_or_admit(&mut self, sender: SocketAddr, source: &str, now: Instant) -> Result<usize, Fault> {
        if let Some(index) = self.known.iter().position(|known| known.sender == sender && known.source == source) {
            return Ok(index);
        }
        self.next_serial += 1;
        let newcomer = Tracker {
            serial: self.next_serial,
            sender,
            source: source.into(),
            heard: now,
            is_speaking: false,
            drafts: Default::default(),
            profiles: Default::default(),
        };
        if self.known.len() < MAX_TRACKERS {
            self.known.push(newcomer);
            return Ok(self.known.len() - 1);
        }
        // Only a tracker that nobody is touching gives way.
        let idle = self.known.iter().enumerate().filter(|(_, known)| !known.has_contacts(now));
        let (index, _) = idle.min_by_key(|(_, known)| known.heard).ok_or(Fault::TooManyTrackers)?;
        self.known[index] = newcomer;
        Ok(index)
    }

    /// How many sessions are held, applied or not.
    #[cfg(test)]
    pub fn held(&self) -> usize {
        let drafts = self.known.iter().flat_map(|tracker| &tracker.drafts);
        let profiles = self.known.iter().flat_map(|tracker| &tracker.profiles);
        drafts.map(|draft| draft.moves.len() + draft.alive.as_ref().map_or(0, Vec::len)).sum::<usize>()
            + profiles.map(|profile| profile.sessions.len()).sum::<usize>()
    }
}
