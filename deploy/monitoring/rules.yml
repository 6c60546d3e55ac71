# Prometheus alert rules for Headroom. List this file under rule_files.
# Every replica reports the whole installation, hence the max.
groups:
  - name: headroom
    rules:
      - alert: HeadroomUnreachable
        expr: max(up{job="headroom"}) == 0 or absent(up{job="headroom"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Headroom does not answer, and so sends no alerts of its own.

      - alert: HeadroomHostDown
        expr: max by (cluster) (headroom_alerts{kind="host-down"}) > 0
        labels: { severity: critical }
        annotations:
          summary: "Hosts that are down in {{ $labels.cluster }}: {{ $value }}."

      - alert: HeadroomSeriousFinding
        expr: max by (cluster, finding) (headroom_finding_evidence{severity="serious", finding!="vms-on-down-host"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.cluster }} has the serious finding {{ $labels.finding }}."

      - alert: HeadroomFlavorRanOut
        # Only a flavor that has had room, since some never fit this cluster's hosts.
        expr: |
          max by (cluster, flavor) (headroom_flavor_slots) == 0
          and max by (cluster, flavor) (max_over_time(headroom_flavor_slots[7d])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.cluster }} has no room for another {{ $labels.flavor }}."

      - alert: HeadroomRunningOut
        expr: min by (cluster, scope, name, pool) (headroom_forecast_seconds_left{estimate="likely"}) <= 30 * 86400
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.cluster }} is likely to run out of {{ $labels.pool }} within 30 days ({{ $labels.scope }} {{ $labels.name }})."

      - alert: HeadroomSyncFailing
        expr: max by (cluster) (headroom_sync_failing) == 1
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "Headroom cannot read {{ $labels.cluster }}, so all that it shows is old."

      - alert: HeadroomPlanFailed
        expr: max by (cluster) (headroom_alerts{kind="plan-failed"}) > 0
        labels: { severity: warning }
        annotations:
          summary: "A plan has failed in {{ $labels.cluster }}."

      - alert: HeadroomOutcomeUnknown
        expr: max by (cluster) (headroom_operations_outcome_unknown) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "An operation in {{ $labels.cluster }} waits to be settled."

      - alert: HeadroomMaintenancePaused
        expr: max by (cluster) (headroom_maintenance_runs{state="paused"}) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "The maintenance run of {{ $labels.cluster }} is paused."

      - alert: HeadroomAlertsUndelivered
        expr: max(headroom_alert_deliveries{state="pending"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Headroom's own alerts do not reach a webhook or a mail server.

      - alert: HeadroomJobsDelayed
        expr: max(headroom_job_delay_seconds) > 600
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Headroom's background jobs are not being run.
