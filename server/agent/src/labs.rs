//! Parsed labs, cached by content: every request carries its whole lab.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eve_iac_api::{self as api, Error, ErrorCode};
use eve_iac_engine::Pattern;
use eve_iac_lab::{Lab, LabError, MayCompile, Origin, Source};
use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use crate::config::check_size;

const MAX_CACHED_LABS: usize = 256;
const MAX_CACHED_BYTES: usize = 256 << 20;
/// Each may expand to far more than its request. Quick labs have places of their own, so that they wait for no slow one.
const QUICK_AT_ONCE: usize = 4;
const SLOW_AT_ONCE: usize = 1;
/// A quick lab has no more patterns than this, and they are all quick to compile.
const QUICK_PATTERNS: usize = 128;
/// Room for the lab's name, directory and `PATH`.
const ENVELOPE_BYTES: usize = 256 << 10;

/// All that a parsed lab depends on.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    pub origin: Origin,
    pub packed: api::Lab,
    pub listed_nodes: Vec<String>,
}

/// Most recently used first.
type Cache = VecDeque<(Recipe, Arc<Lab>)>;

pub struct Labs {
    cache: Mutex<Cache>,
    quick_parsers: Arc<Semaphore>,
    slow_parsers: Arc<Semaphore>,
}

impl Default for Labs {
    fn default() -> Self {
        let [quick_parsers, slow_parsers] = [QUICK_AT_ONCE, SLOW_AT_ONCE].map(|count| Semaphore::new(count).into());
        Self { cache: Mutex::default(), quick_parsers, slow_parsers }
    }
}

impl Labs {
    pub async fn get(&self, recipe: &Recipe, max_bytes: usize) -> Result<Arc<Lab>, Error> {
        if let Some(lab) = self.cached(recipe) {
            return Ok(lab);
        }
        let api::Lab { topology, manifest, variables, .. } = &recipe.packed;
        let values: usize = variables.iter().map(|variable| variable.name.len() + variable.value.len()).sum();
        let bytes =
            (topology.len() + manifest.len() + values).max(recipe.packed.encoded_len().saturating_sub(ENVELOPE_BYTES));
        check_size("the lab", bytes, max_bytes, "lab_bytes")?;
        let count = AtomicUsize::new(0);
        let is_quick =
            move |source: &str| count.fetch_add(1, Relaxed) < QUICK_PATTERNS && Pattern::is_quick_to_compile(source);
        if let Some(lab) = self.parse(recipe, &self.quick_parsers, is_quick).await? {
            return Ok(lab);
        }
        let has_left = CancellationToken::new();
        let _leaving = has_left.clone().drop_guard();
        let lab = self.parse(recipe, &self.slow_parsers, move |_| !has_left.is_cancelled()).await?;
        lab.ok_or_else(|| Error::new(ErrorCode::Internal, "reading the lab was given up"))
    }

    /// `None` if the lab has a pattern that was not to be compiled.
    async fn parse(
        &self,
        recipe: &Recipe,
        parsers: &Arc<Semaphore>,
        may_compile: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Result<Option<Arc<Lab>>, Error> {
        let parser = parsers.clone().acquire_owned().await;
        if let Some(lab) = self.cached(recipe) {
            return Ok(Some(lab));
        }
        let mut recipe = recipe.clone();
        // These are slices of the connection's buffer, which the cache must not keep alive.
        recipe.packed.topology = Bytes::copy_from_slice(&recipe.packed.topology);
        recipe.packed.manifest = Bytes::copy_from_slice(&recipe.packed.manifest);
        let parsing = spawn_blocking(move || (parse(&recipe, &may_compile), recipe, parser));
        let (parsed, recipe, _parser) =
            parsing.await.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))?;
        Ok(parsed.transpose()?.map(|lab| self.keep(recipe, Arc::new(lab))))
    }

    fn keep(&self, recipe: Recipe, lab: Arc<Lab>) -> Arc<Lab> {
        let mut cache = self.cache();
        cache.retain(|(other, _)| *other != recipe);
        cache.push_front((recipe, lab.clone()));
        let mut bytes = 0;
        let fitting = cache.iter().take(MAX_CACHED_LABS).take_while(|(recipe, lab)| {
            bytes +=
                lab.weight() + recipe.packed.encoded_len() + recipe.listed_nodes.iter().map(String::len).sum::<usize>();
            bytes <= MAX_CACHED_BYTES
        });
        let fitting = fitting.count();
        // Freeing a large lab takes a while, and every call needs this lock.
        let evicted = cache.split_off(fitting);
        if !evicted.is_empty() {
            spawn_blocking(move || drop(evicted));
        }
        lab
    }

    fn cached(&self, recipe: &Recipe) -> Option<Arc<Lab>> {
        let mut cache = self.cache();
        let place = cache.iter().position(|(other, _)| other == recipe)?;
        let entry = cache.remove(place)?;
        cache.push_front(entry);
        cache.front().map(|(_, lab)| lab.clone())
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn parse(Recipe { origin, packed, listed_nodes }: &Recipe, may_compile: MayCompile) -> Option<Result<Lab, Error>> {
    let is_given_up = AtomicBool::new(false);
    let goes_on = |pattern: &str| {
        is_given_up.store(is_given_up.load(Relaxed) || !may_compile(pattern), Relaxed);
        !is_given_up.load(Relaxed)
    };
    let source = Source {
        name: &packed.name,
        directory: &packed.directory,
        topology_file: if packed.topology_file.is_empty() { "topology.yml" } else { &packed.topology_file },
        topology: &packed.topology,
        manifest: &packed.manifest,
        variables: packed.variables.iter().map(|variable| (&*variable.name, &*variable.value)).collect(),
        search_path: &packed.search_path,
        origin: *origin,
        listed_nodes,
        may_compile: Some(&goes_on),
    };
    let parsed = Lab::parse(&source).map_err(|error| lab_error(&error));
    (!is_given_up.load(Relaxed)).then_some(parsed)
}

pub fn lab_error(error: &LabError) -> Error {
    Error::new(ErrorCode::InvalidLab, error.to_string())
}
