apiVersion: 1
providers:
  - name: trace-monitor
    type: file
    options:
      path: /etc/grafana/dashboards
