//! Parsed labs, cached by content: every request carries its whole lab.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use eve_iac_api::{self as api, Error, ErrorCode};
use eve_iac_lab::{Lab, LabError, Origin, Source};
use prost::Message;
use prost::bytes::Bytes;
use tokio::sync::Semaphore;

use crate::config::check_size;

const MAX_CACHED_LABS: usize = 256;
const MAX_CACHED_BYTES: usize = 256 << 20;
/// Each may expand to far more than its request.
const PARSED_AT_ONCE: usize = 4;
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
    parsers: Arc<Semaphore>,
}

impl Default for Labs {
    fn default() -> Self {
        Self { cache: Mutex::default(), parsers: Arc::new(Semaphore::new(PARSED_AT_ONCE)) }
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
        let parser = self.parsers.clone().acquire_owned().await;
        if let Some(lab) = self.cached(recipe) {
            return Ok(lab);
        }
        let mut recipe = recipe.clone();
        // These are slices of the connection's buffer, which the cache must not keep alive.
        recipe.packed.topology = Bytes::copy_from_slice(&recipe.packed.topology);
        recipe.packed.manifest = Bytes::copy_from_slice(&recipe.packed.manifest);
        let parsing = tokio::task::spawn_blocking(move || parse(&recipe).map(|lab| (recipe, Arc::new(lab), parser)));
        let (recipe, lab, _parser) =
            parsing.await.map_err(|error| Error::new(ErrorCode::Internal, error.to_string()))??;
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
        cache.truncate(fitting);
        Ok(lab)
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

fn parse(Recipe { origin, packed, listed_nodes }: &Recipe) -> Result<Lab, Error> {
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
    };
    Lab::parse(&source).map_err(|error| lab_error(&error))
}

pub fn lab_error(error: &LabError) -> Error {
    Error::new(ErrorCode::InvalidLab, error.to_string())
}
