#!/bin/sh
# Prints the rules as a PrometheusRule, for `kubectl apply -f -`.
set -eu
cat <<END
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: trace-monitor
spec:
END
sed 's/^/  /' "$(dirname "$0")/../prometheus/rules.yml"
