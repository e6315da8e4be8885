//! /etc/passwd and /etc/group, read directly: a static program cannot load NSS.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Account {
    pub name: String,
    pub uid: u32,
    pub gid: u32,
    pub home: String,
    pub shell: String,
}

pub fn accounts(passwd: &str) -> impl Iterator<Item = Account> {
    passwd.lines().filter_map(|line| {
        let [name, _, uid, gid, _, home, shell] = line.split(':').collect::<Vec<_>>()[..] else { return None };
        Some(Account { name: name.into(), uid: id(uid)?, gid: id(gid)?, home: home.into(), shell: shell.into() })
    })
}

/// Its own group, and those that list it.
pub fn groups_of(account: &Account, group_file: &str) -> Vec<u32> {
    let listed = group_file.lines().filter_map(|line| {
        let [_, _, gid, members] = line.split(':').collect::<Vec<_>>()[..] else { return None };
        id(gid).filter(|&gid| gid != account.gid && members.split(',').any(|member| member == account.name))
    });
    std::iter::once(account.gid).chain(listed).collect()
}

/// To the kernel, the largest number means "stay as you are", which would be root.
fn id(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&id| id != u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_lines_are_skipped() {
        let passwd = "# users\n+::::::\nodd:x:4294967295:1::/:/bin/sh\nops:x:1000:100:Ops,,,:/home/ops:\n";
        let ops = Account { name: "ops".into(), uid: 1000, gid: 100, home: "/home/ops".into(), shell: String::new() };
        assert_eq!(groups_of(&ops, "users:x:100:ops\nnet:x:7:a,ops\nother:x:8:devops\nbroken"), [100, 7]);
        assert_eq!(accounts(passwd).collect::<Vec<_>>(), [ops]);
    }
}
