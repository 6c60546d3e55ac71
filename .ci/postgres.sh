# A throw-away server from Debian's postgresql package, on a Unix socket only.

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# PostgreSQL refuses to run as root.
as_database_owner() { if [ "$(id -u)" = 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi; }

postgres_bin() { printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1; }

# Sets postgres_url.
start_postgres() {
  postgres_dir=$1
  mkdir "$postgres_dir"
  if [ "$(id -u)" = 0 ]; then chown postgres "$postgres_dir"; fi
  as_database_owner "$(postgres_bin)/initdb" -D "$postgres_dir/data" -A trust -U postgres -E UTF8 --no-sync >/dev/null
  resume_postgres "$postgres_dir"
}

resume_postgres() {
  postgres_dir=$1
  as_database_owner "$(postgres_bin)/pg_ctl" -D "$postgres_dir/data" -l "$postgres_dir/log" -w \
    -o "-p 5432 -c listen_addresses='' -k $postgres_dir" start
  postgres_url="postgresql://postgres@localhost:5432/postgres?host=$postgres_dir"
}

stop_postgres() {
  [ -n "${postgres_url:-}" ] || return 0
  halt_postgres "$postgres_dir" immediate
}

# The mode "immediate" is a crash, and "fast" an orderly stop.
halt_postgres() { as_database_owner "$(postgres_bin)/pg_ctl" -D "$1/data" -m "$2" stop; }
