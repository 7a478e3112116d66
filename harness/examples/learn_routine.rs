//! Prints `causes/routine.tsv` from recordings of healthy runs. `scripts/record-routine` makes them, and runs this.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use kuberepro::internal::{Logs, between};
use kuberepro::triage::{Entry, shape};

/// What is still logged this long after the last step is logged for ever.
const SETTLED: Duration = Duration::from_secs(40);

fn main() -> io::Result<()> {
    // `None` is for ever.
    let mut longest = BTreeMap::<String, Option<Duration>>::new();
    let paths: BTreeSet<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    for path in &paths {
        let logs = Logs::read(path)?;
        let Some((_, ended)) = logs.ending.filter(|_| logs.was_seen_healthy()) else {
            return Err(io::Error::other(format!("{} is not of a healthy cluster", path.display())));
        };
        for (_, life) in logs.lives().filter(|(_, life)| life.is_component() || life.log == "kubeadm") {
            for line in life.lines_after(0) {
                let entry = Entry::read(&line.text);
                let shape = shape(&entry.message);
                // A single word tells too little to know a line by.
                if !entry.is_fatal && life.death.is_none() && shape.contains(' ') {
                    let lasts = (between(ended, line.at) < SETTLED).then(|| logs.time_since_start(life, line.at));
                    let known = longest.entry(shape).or_insert(lasts);
                    *known = known.zip(lasts).map(|(known, lasts)| known.max(lasts));
                }
            }
        }
    }
    println!("# Written by scripts/record-routine from {} healthy runs. Do not edit.", paths.len());
    println!("# Each row has the most seconds after a start at which a line was logged, and the line's plain words.");
    for (shape, lasts) in longest {
        println!("{}\t{shape}", lasts.map_or("always".to_owned(), |lasts| lasts.as_secs_f64().ceil().to_string()));
    }
    Ok(())
}
