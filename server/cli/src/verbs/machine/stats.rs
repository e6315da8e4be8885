//! `machine stats`.

use clap::Args;
use eve_iac_api::GetMachineStatsRequest;
use indicatif::HumanBytes;

use super::{Machine, print_success};
use crate::Outcome;
use crate::output::{Output, Table};

#[derive(Args)]
#[command(after_help = "Examples:\n  eve-iac machine stats ./lab n_4 --json | jq .mem_used")]
pub struct Stats {
    #[command(flatten)]
    machine: Machine,
}

impl Stats {
    pub async fn run(self, output: &Output) -> Outcome {
        let (machine, client) = self.machine.connect().await?;
        let stats = client.get_machine_stats(GetMachineStatsRequest { machine: Some(machine) }).await?;
        print_success(output, &stats, || {
            let mut table = Table::new(["WHAT", "USE", "USED", "TOTAL"]);
            table.row(["cpu", &format!("{:.0}%", stats.cpu_pct), "", ""]);
            let disks = stats.disks.iter().map(|disk| (&*disk.mount, disk.used, disk.total));
            for (name, used, total) in std::iter::once(("memory", stats.mem_used, stats.mem_total)).chain(disks) {
                let share = format!("{:.0}%", 100.0 * used as f64 / total.max(1) as f64);
                table.row([name, &share, &HumanBytes(used).to_string(), &HumanBytes(total).to_string()]);
            }
            output.lines(&table.render());
        })
    }
}
