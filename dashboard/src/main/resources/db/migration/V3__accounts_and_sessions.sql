-- The accounts that admins manage in the pages. Those in the settings are not stored.
create table account (
    name varchar(100) primary key,
    password_hash varchar(200) not null,
    is_admin boolean not null,
    -- Changes with the password and the role. A session that holds another value has ended.
    stamp varchar(64) not null
);

-- The two tables that Spring Session reads and writes. Its times are epoch milliseconds.
create table spring_session (
    primary_id char(36) primary key,
    session_id char(36) not null unique,
    creation_time bigint not null,
    last_access_time bigint not null,
    max_inactive_interval int not null,
    expiry_time bigint not null,
    principal_name varchar(256)
);
create index spring_session_expiry on spring_session (expiry_time);

create table spring_session_attributes (
    session_primary_id char(36) not null references spring_session on delete cascade,
    attribute_name varchar(200) not null,
    attribute_bytes bytea not null,
    primary key (session_primary_id, attribute_name)
);
