# promtool test rules rules.test.yml
rule_files: [rules.yml]
tests:
  - name: one replica that answers is enough
    interval: 1m
    input_series:
      - series: 'up{job="headroom", instance="a"}'
        values: "0x30"
      - series: 'up{job="headroom", instance="b"}'
        values: 1x10 0x20
    alert_rule_test:
      - { alertname: HeadroomUnreachable, eval_time: 14m }
      - alertname: HeadroomUnreachable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Headroom does not answer, and so sends no alerts of its own."

  - name: two replicas do not count a host twice
    interval: 1m
    input_series:
      - series: 'headroom_alerts{cluster="prod", kind="host-down", instance="a"}'
        values: 0 0 2 2
      - series: 'headroom_alerts{cluster="prod", kind="host-down", instance="b"}'
        values: 0 0 2 2
      - series: 'headroom_alerts{cluster="prod", kind="few-slots"}'
        values: 5x3
    alert_rule_test:
      - { alertname: HeadroomHostDown, eval_time: 1m }
      - alertname: HeadroomHostDown
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, cluster: prod }
            exp_annotations:
              summary: "Hosts that are down in prod: 2."

  - name: only a serious finding, and not a host that is down again
    interval: 1m
    input_series:
      - series: 'headroom_finding_evidence{cluster="prod", finding="pin-conflict", severity="serious"}'
        values: 1x10
      - series: 'headroom_finding_evidence{cluster="prod", finding="vms-on-down-host", severity="serious"}'
        values: 1x10
      - series: 'headroom_finding_evidence{cluster="prod", finding="host-failure", severity="warning"}'
        values: 1x10
    alert_rule_test:
      - { alertname: HeadroomSeriousFinding, eval_time: 4m }
      - alertname: HeadroomSeriousFinding
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, cluster: prod, finding: pin-conflict }
            exp_annotations:
              summary: "prod has the serious finding pin-conflict."

  - name: a flavor that never had room has not run out
    interval: 1m
    input_series:
      - series: 'headroom_flavor_slots{cluster="prod", flavor="c2.16"}'
        values: 3 1 0x30
      - series: 'headroom_flavor_slots{cluster="prod", flavor="gpu.8"}'
        values: "0x32"
    alert_rule_test:
      - { alertname: HeadroomFlavorRanOut, eval_time: 15m }
      - alertname: HeadroomFlavorRanOut
        eval_time: 18m
        exp_alerts:
          - exp_labels: { severity: warning, cluster: prod, flavor: c2.16 }
            exp_annotations:
              summary: "prod has no room for another c2.16."

  - name: the likely estimate decides
    interval: 1m
    input_series:
      - series: 'headroom_forecast_seconds_left{cluster="prod", scope="aggregate", name="rack", pool="memory", estimate="likely"}'
        values: 864000x400
      - series: 'headroom_forecast_seconds_left{cluster="prod", scope="flavor", name="c2.4", pool="memory", estimate="earliest"}'
        values: 864000x400
      - series: 'headroom_forecast_seconds_left{cluster="prod", scope="flavor", name="c2.4", pool="memory", estimate="likely"}'
        values: 8640000x400
    alert_rule_test:
      - { alertname: HeadroomRunningOut, eval_time: 5h }
      - alertname: HeadroomRunningOut
        eval_time: 6h10m
        exp_alerts:
          - exp_labels:
              { severity: warning, cluster: prod, scope: aggregate, name: rack, pool: memory }
            exp_annotations:
              summary: "prod is likely to run out of memory within 30 days (aggregate rack)."

  - name: a sync that recovers starts the count anew
    interval: 1m
    input_series:
      - series: 'headroom_sync_failing{cluster="prod"}'
        values: 1x10 0 1x20
    alert_rule_test:
      - { alertname: HeadroomSyncFailing, eval_time: 20m }
      - alertname: HeadroomSyncFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, cluster: prod }
            exp_annotations:
              summary: "Headroom cannot read prod, so all that it shows is old."

  - name: a failed plan
    interval: 1m
    input_series:
      - series: 'headroom_alerts{cluster="prod", kind="plan-failed"}'
        values: 0 1 1
    alert_rule_test:
      - { alertname: HeadroomPlanFailed, eval_time: 0m }
      - alertname: HeadroomPlanFailed
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, cluster: prod }
            exp_annotations:
              summary: "A plan has failed in prod."

  - name: an unknown outcome that lasts
    interval: 1m
    input_series:
      - series: 'headroom_operations_outcome_unknown{cluster="prod", kind="migrate"}'
        values: 1x15
    alert_rule_test:
      - { alertname: HeadroomOutcomeUnknown, eval_time: 9m }
      - alertname: HeadroomOutcomeUnknown
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, cluster: prod }
            exp_annotations:
              summary: "An operation in prod waits to be settled."

  - name: a run that stays paused
    interval: 1m
    input_series:
      - series: 'headroom_maintenance_runs{cluster="prod", state="running"}'
        values: 1x40 0x40
      - series: 'headroom_maintenance_runs{cluster="prod", state="paused"}'
        values: 0x40 1x40
    alert_rule_test:
      - { alertname: HeadroomMaintenancePaused, eval_time: 60m }
      - alertname: HeadroomMaintenancePaused
        eval_time: 75m
        exp_alerts:
          - exp_labels: { severity: warning, cluster: prod }
            exp_annotations:
              summary: "The maintenance run of prod is paused."

  - name: messages that keep waiting
    interval: 1m
    input_series:
      - series: 'headroom_alert_deliveries{state="pending"}'
        values: 0 2x20
      - series: 'headroom_alert_deliveries{state="failed"}'
        values: 1x21
    alert_rule_test:
      - { alertname: HeadroomAlertsUndelivered, eval_time: 15m }
      - alertname: HeadroomAlertsUndelivered
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "Headroom's own alerts do not reach a webhook or a mail server."

  - name: jobs that nobody takes
    interval: 1m
    input_series:
      - series: 'headroom_job_delay_seconds{queue="sync-cluster"}'
        values: 0+60x20
    alert_rule_test:
      - { alertname: HeadroomJobsDelayed, eval_time: 12m }
      - alertname: HeadroomJobsDelayed
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: "Headroom's background jobs are not being run."
