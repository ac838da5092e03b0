create table accounts (
    name text primary key,
    cents bigint not null
);

-- No key is needed to keep a transfer from being entered twice.
create table entries (
    transfer text not null,
    payer text not null references accounts,
    payee text not null references accounts,
    cents bigint not null
);
