#!/bin/sh
# Creates Temporal's two databases, or brings them up to this version. The password comes in SQL_PASSWORD.
set -eu

set_up() {
  tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u assay --db $1"
  $tool create
  $tool setup-schema -v 0.0
  $tool update-schema -d "/etc/temporal/schema/postgresql/v12/$2/versioned"
}

set_up temporal temporal
set_up temporal_visibility visibility
