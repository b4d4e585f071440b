# The sidecar, Prometheus and Grafana on one machine, reachable from it alone. See docs/deploy.md.
services:
  trace-monitor:
    build: ..
    image: trace-monitor
    command: ["watch", "${AGENT_LOGS:?the absolute path of the folder to watch}", "--json"]
    user: "${AGENT_UID:?the id of the user who owns the logs}"
    environment:
      TRACE_MONITOR_TOKEN: "${TRACE_MONITOR_TOKEN:?the secret that hooks will send}"
    volumes:
      # At the same path as on the host, since a hook names its log by that.
      - "${AGENT_LOGS}:${AGENT_LOGS}:ro"
      - state:/state
    ports: ["127.0.0.1:7719:7719"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

  prometheus:
    image: docker.io/prom/prometheus:v3.5.0
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped

  grafana:
    image: docker.io/grafana/grafana:12.1.0
    environment:
      # Anyone who reaches it may look, and nobody may log in, so there is no default password to forget.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/trace-monitor.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    restart: unless-stopped

volumes:
  state:
  prometheus:
