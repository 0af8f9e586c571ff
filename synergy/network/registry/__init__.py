"""The service that the user hosts: directory, domains, mailboxes, ledger and reputation."""
