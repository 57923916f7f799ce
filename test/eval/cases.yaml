# Small changes with known bugs. docs/reference/measurements.md describes the format.
labels: model-labelled
cases:
  - name: js-page-offset
    title: Number pages from 1
    bugs:
      - path: src/paginate.js
        line: 5
        what: "Page 1 skips the first rows, since the offset was not adjusted."
    before:
      src/paginate.js: |
        export function paginate(rows, query) {
          const size = Math.min(Number(query.size) || 20, 100);
          const page = Math.max(Number(query.page) || 0, 0);
          return { page, rows: rows.slice(page * size, (page + 1) * size) };
        }
    after:
      src/paginate.js: |
        export function paginate(rows, query) {
          const size = Math.min(Number(query.size) || 20, 100);
          const page = Math.max(Number(query.page) || 1, 1);
          const start = page * size;
          return { page, pages: Math.ceil(rows.length / size), rows: rows.slice(start, start + size) };
        }

  - name: ts-missing-await
    title: Read permissions from the database
    bugs:
      - path: src/projects.ts
        line: 6
        what: "A promise is always truthy, so anyone may delete."
    before:
      src/access.ts: |
        import { roles } from "./roles";

        export function canEdit(userId: string, projectId: string): boolean {
          return roles.get(`${userId}/${projectId}`) === "editor";
        }
      src/projects.ts: |
        import { canEdit } from "./access";
        import { db } from "./db";

        export async function deleteProject(userId: string, projectId: string) {
          if (!canEdit(userId, projectId)) throw new Error("Forbidden");
          await db.projects.remove(projectId);
        }
    after:
      src/access.ts: |
        import { db } from "./db";

        export async function canEdit(userId: string, projectId: string): Promise<boolean> {
          const member = await db.members.find({ userId, projectId });
          return member?.role === "editor";
        }
      src/projects.ts: |
        import { canEdit } from "./access";
        import { db } from "./db";

        export async function deleteProject(userId: string, projectId: string) {
          const allowed = canEdit(userId, projectId);
          if (!allowed) throw new Error(`No access to project ${projectId}`);
          await db.projects.remove(projectId);
        }

  - name: js-nan-check
    title: Reject a bad quantity
    bugs:
      - path: src/cart.js
        line: 3
        what: "Nothing equals NaN, so text passes as a quantity."
    before:
      src/cart.js: |
        export function addItem(cart, sku, input) {
          const quantity = Number.parseInt(input, 10);
          cart.items.push({ sku, quantity });
        }
    after:
      src/cart.js: |
        export function addItem(cart, sku, input) {
          const quantity = Number.parseInt(input, 10);
          if (quantity === NaN || quantity < 1) {
            throw new RangeError("The quantity must be a positive number");
          }
          cart.items.push({ sku, quantity });
        }

  - name: js-median-sort
    title: Report the median latency
    bugs:
      - path: src/stats.js
        line: 4
        what: "The default sort compares as text: the median of 9, 10, 100 is 100."
    before:
      src/stats.js: |
        export function summarize(latencies) {
          if (latencies.length === 0) return null;
          const mean = latencies.reduce((sum, ms) => sum + ms, 0) / latencies.length;
          return { mean };
        }
    after:
      src/stats.js: |
        export function summarize(latencies) {
          if (latencies.length === 0) return null;
          const mean = latencies.reduce((sum, ms) => sum + ms, 0) / latencies.length;
          const sorted = [...latencies].sort();
          return { mean, median: sorted[Math.floor(sorted.length / 2)] };
        }

  - name: py-sql-injection
    title: Let customers search their orders
    bugs:
      - path: shop/orders.py
        line: 5
        what: "The search term goes into the SQL text."
    before:
      shop/orders.py: |
        def list_orders(db, customer_id):
            query = "SELECT id, note FROM orders WHERE customer_id = ?"
            return db.execute(query, (customer_id,)).fetchall()
    after:
      shop/orders.py: |
        def list_orders(db, customer_id, search=None):
            """`search` is the text of the search box."""
            query = "SELECT id, note FROM orders WHERE customer_id = ?"
            if search:
                query += f" AND note LIKE '%{search}%'"
            return db.execute(query, (customer_id,)).fetchall()

  - name: py-shared-default
    title: Allow extra recipients
    bugs:
      - path: billing/notify.py
        line: 4
        what: "The default list is shared, so each mail also goes to all earlier owners."
    before:
      billing/notify.py: |
        from billing.mail import send


        def send_invoice(invoice):
            send([invoice.owner_email], invoice.render())
    after:
      billing/notify.py: |
        from billing.mail import send


        def send_invoice(invoice, recipients=[]):
            recipients.append(invoice.owner_email)
            send(recipients, invoice.render())

  - name: py-committed-token
    title: Publish release notes
    bugs:
      - path: tools/release.py
        line: 6
        what: "A credential is committed as a fallback."
    before:
      tools/release.py: |
        import os

        REPO = os.environ["RELEASE_REPO"]
    after:
      tools/release.py: |
        import os

        import requests

        REPO = os.environ["RELEASE_REPO"]
        TOKEN = os.environ.get("RELEASE_TOKEN", "{{token}}")


        def publish(url, tag, notes):
            headers = {"Authorization": f"Bearer {TOKEN}"}
            reply = requests.post(url, json={"tag_name": tag, "body": notes}, headers=headers, timeout=30)
            reply.raise_for_status()

  - name: go-lock-leak
    title: Refuse to overdraw stock
    bugs:
      - path: stock/stock.go
        line: 13
        what: "The early return keeps the mutex, so the next call hangs."
    before:
      stock/stock.go: |
        package stock

        import "sync"

        type Stock struct {
        	mu     sync.Mutex
        	counts map[string]int
        }

        func (s *Stock) Take(sku string, n int) bool {
        	s.mu.Lock()
        	s.counts[sku] -= n
        	s.mu.Unlock()
        	return true
        }
    after:
      stock/stock.go: |
        package stock

        import "sync"

        type Stock struct {
        	mu     sync.Mutex
        	counts map[string]int
        }

        func (s *Stock) Take(sku string, n int) bool {
        	s.mu.Lock()
        	if s.counts[sku] < n {
        		return false
        	}
        	s.counts[sku] -= n
        	s.mu.Unlock()
        	return true
        }

  - name: go-nil-response
    title: Always close the response body
    bugs:
      - path: health/probe.go
        line: 7
        what: "When the request fails, resp is nil and this panics."
    before:
      health/probe.go: |
        package health

        import "net/http"

        func Up(client *http.Client, url string) bool {
        	resp, err := client.Get(url)
        	if err != nil {
        		return false
        	}
        	return resp.StatusCode == http.StatusOK
        }
    after:
      health/probe.go: |
        package health

        import "net/http"

        func Up(client *http.Client, url string) bool {
        	resp, err := client.Get(url)
        	defer resp.Body.Close()
        	if err != nil {
        		return false
        	}
        	return resp.StatusCode == http.StatusOK
        }

  - name: java-int-overflow
    title: Set the retention in days
    bugs:
      - path: src/Retention.java
        line: 5
        what: "From 25 days the int product overflows, and fresh files count as expired."
    before:
      src/Retention.java: |
        public final class Retention {
            private final long keepMillis = 86_400_000L;

            public boolean isExpired(long createdAt, long now) {
                return now - createdAt > keepMillis;
            }
        }
    after:
      src/Retention.java: |
        public final class Retention {
            private final long keepMillis;

            public Retention(int days) {
                this.keepMillis = days * 24 * 60 * 60 * 1000;
            }

            public boolean isExpired(long createdAt, long now) {
                return now - createdAt > keepMillis;
            }
        }

  - name: rust-char-boundary
    title: Shorten long titles in the list
    bugs:
      - path: src/list.rs
        line: 3
        what: "Slicing inside a multi-byte character panics."
    before:
      src/list.rs: |
        pub fn row(id: u32, title: &str) -> String {
            format!("{id:>5} {title}")
        }
    after:
      src/list.rs: |
        pub fn row(id: u32, title: &str) -> String {
            if title.len() > 40 {
                return format!("{id:>5} {}...", &title[..37]);
            }
            format!("{id:>5} {title}")
        }

  - name: c-terminator
    title: Join paths on the heap
    bugs:
      - path: src/path.c
        line: 7
        what: "There is no room for the terminator, so sprintf writes past the end."
    before:
      src/path.c: |
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>

        /* The caller frees the result. */
        char *path_join(const char *dir, const char *name) {
            char *path = malloc(4096);
            if (path == NULL) return NULL;
            snprintf(path, 4096, "%s/%s", dir, name);
            return path;
        }
    after:
      src/path.c: |
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>

        /* The caller frees the result. */
        char *path_join(const char *dir, const char *name) {
            char *path = malloc(strlen(dir) + 1 + strlen(name));
            if (path == NULL) return NULL;
            sprintf(path, "%s/%s", dir, name);
            return path;
        }

  - name: ruby-unscoped-find
    title: Load an invoice's lines in one query
    bugs:
      - path: app/controllers/invoices_controller.rb
        line: 5
        what: "Any signed-in user can read any invoice."
    before:
      app/controllers/invoices_controller.rb: |
        class InvoicesController < ApplicationController
          before_action :require_login

          def show
            invoice = current_user.invoices.find(params[:id])
            render json: invoice.as_json(include: :lines)
          end
        end
    after:
      app/controllers/invoices_controller.rb: |
        class InvoicesController < ApplicationController
          before_action :require_login

          def show
            invoice = Invoice.includes(:lines).find(params[:id])
            render json: invoice.as_json(include: :lines)
          end
        end

  - name: php-path-traversal
    title: Let users pick an export
    bugs:
      - path: public/export.php
        line: 5
        what: "A name with ../ reads any file on the server."
    before:
      public/export.php: |
        <?php
        require __DIR__ . '/../session.php';

        $folder = '/var/exports/' . current_user_id();
        $file = $folder . '/latest.csv';
        header('Content-Type: text/csv');
        readfile($file);
    after:
      public/export.php: |
        <?php
        require __DIR__ . '/../session.php';

        $folder = '/var/exports/' . current_user_id();
        $file = $folder . '/' . ($_GET['name'] ?? 'latest.csv');
        header('Content-Type: text/csv');
        readfile($file);

  - name: shell-pipe-status
    title: Compress backups
    bugs:
      - path: bin/backup.sh
        line: 5
        what: "The pipe hides a failed dump, and the old backups are then deleted."
    before:
      bin/backup.sh: |
        #!/bin/sh
        set -eu

        out="/backups/shop-$(date +%F).sql"
        pg_dump shop > "$out"
        find /backups -name 'shop-*' -mtime +7 -delete
    after:
      bin/backup.sh: |
        #!/bin/sh
        set -eu

        out="/backups/shop-$(date +%F).sql"
        pg_dump shop | gzip > "$out.gz"
        find /backups -name 'shop-*' -mtime +7 -delete

  - name: csharp-remove-in-loop
    title: Drop expired sessions
    bugs:
      - path: Sessions.cs
        line: 15
        what: "Removing from a list inside foreach throws."
    before:
      Sessions.cs: |
        using System;
        using System.Collections.Generic;

        public record Session(string Id, DateTime Expires);

        public class Sessions
        {
            private readonly List<Session> open = new();

            public void Add(Session session) => open.Add(session);
        }
    after:
      Sessions.cs: |
        using System;
        using System.Collections.Generic;

        public record Session(string Id, DateTime Expires);

        public class Sessions
        {
            private readonly List<Session> open = new();

            public void Add(Session session) => open.Add(session);

            public void Prune(DateTime now)
            {
                foreach (var session in open)
                    if (session.Expires <= now) open.Remove(session);
            }
        }

  - name: js-clean-null-check
    title: Keep a timeout of zero
    bugs: []
    before:
      src/options.js: |
        export function timeoutOf(options) {
          return options.timeout || 5000;
        }
    after:
      src/options.js: |
        // A timeout of 0 means that there is none.
        export function timeoutOf(options) {
          return options.timeout == null ? 5000 : options.timeout;
        }

  - name: ts-clean-parallel
    title: Load the profile's parts together
    bugs: []
    before:
      src/profile.ts: |
        import { findUser, listPosts } from "./store";

        export async function profile(id: string) {
          const user = await findUser(id);
          const posts = await listPosts(id);
          return { user, posts };
        }
    after:
      src/profile.ts: |
        import { findUser, listPosts } from "./store";

        export async function profile(id: string) {
          const [user, posts] = await Promise.all([findUser(id), listPosts(id)]);
          return { user, posts };
        }

  - name: py-clean-sort-column
    title: Let customers sort their orders
    bugs: []
    before:
      shop/orders.py: |
        def list_orders(db, customer_id):
            query = "SELECT id, total FROM orders WHERE customer_id = ? ORDER BY id"
            return db.execute(query, (customer_id,)).fetchall()
    after:
      shop/orders.py: |
        COLUMNS = {"number": "id", "total": "total"}


        def list_orders(db, customer_id, sort="number"):
            column = COLUMNS.get(sort, "id")
            query = f"SELECT id, total FROM orders WHERE customer_id = ? ORDER BY {column}"
            return db.execute(query, (customer_id,)).fetchall()

  - name: go-clean-wrap-error
    title: Name the setting in the error
    bugs: []
    before:
      config/port.go: |
        package config

        import "strconv"

        func Port(text string) (uint16, error) {
        	port, err := strconv.ParseUint(text, 10, 16)
        	if err != nil {
        		return 0, err
        	}
        	return uint16(port), nil
        }
    after:
      config/port.go: |
        package config

        import (
        	"fmt"
        	"strconv"
        )

        func Port(text string) (uint16, error) {
        	port, err := strconv.ParseUint(text, 10, 16)
        	if err != nil {
        		return 0, fmt.Errorf("reading PORT: %w", err)
        	}
        	return uint16(port), nil
        }

  - name: java-clean-resources
    title: Close the reader on errors too
    bugs: []
    before:
      src/Header.java: |
        import java.io.BufferedReader;
        import java.io.IOException;
        import java.nio.file.Files;
        import java.nio.file.Path;

        final class Header {
            static String of(Path file) throws IOException {
                BufferedReader reader = Files.newBufferedReader(file);
                String line = reader.readLine();
                reader.close();
                return line;
            }
        }
    after:
      src/Header.java: |
        import java.io.BufferedReader;
        import java.io.IOException;
        import java.nio.file.Files;
        import java.nio.file.Path;

        final class Header {
            static String of(Path file) throws IOException {
                try (BufferedReader reader = Files.newBufferedReader(file)) {
                    return reader.readLine();
                }
            }
        }

  - name: rust-clean-backoff
    title: Back off exponentially, up to a minute
    bugs: []
    before:
      src/retry.rs: |
        use std::time::Duration;

        pub fn delay(attempt: u32) -> Duration {
            Duration::from_secs(u64::from(attempt))
        }
    after:
      src/retry.rs: |
        use std::time::Duration;

        pub fn delay(attempt: u32) -> Duration {
            Duration::from_secs((1u64 << attempt.min(6)).min(60))
        }

  - name: c-clean-midpoint
    title: Avoid overflow in the search
    bugs: []
    before:
      src/search.c: |
        #include <stddef.h>

        size_t lower_bound(const int *items, size_t count, int key) {
            size_t low = 0, high = count;
            while (low < high) {
                size_t middle = (low + high) / 2;
                if (items[middle] < key) low = middle + 1;
                else high = middle;
            }
            return low;
        }
    after:
      src/search.c: |
        #include <stddef.h>

        size_t lower_bound(const int *items, size_t count, int key) {
            size_t low = 0, high = count;
            while (low < high) {
                size_t middle = low + (high - low) / 2;
                if (items[middle] < key) low = middle + 1;
                else high = middle;
            }
            return low;
        }

  - name: ruby-clean-tally
    title: Count tags with tally
    bugs: []
    before:
      lib/tags.rb: |
        module Tags
          def self.most_used(posts, limit)
            counts = Hash.new(0)
            posts.each { |post| post.tags.each { |tag| counts[tag] += 1 } }
            counts.max_by(limit) { |_, count| count }.map(&:first)
          end
        end
    after:
      lib/tags.rb: |
        module Tags
          def self.most_used(posts, limit)
            counts = posts.flat_map { |post| post.tags.to_a }.tally
            counts.max_by(limit) { |_, count| count }.map(&:first)
          end
        end
