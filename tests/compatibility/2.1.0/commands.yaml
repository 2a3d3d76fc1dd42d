# From release 2.1.0, by tests/compatibility/record.py. Do not edit.
application-connector:
  --version: {default: false, switch: true}
  --install-completion: {default: null, switch: true}
  --show-completion: {default: null, switch: true}
application-connector run:
  --kubeconfig: {default: null}
  --context: {default: null}
  --leader-elect: {default: false, switch: true}
  --health-probe-bind-address: {default: ':8081'}
  --metrics-bind-address: {default: ':8080'}
  --zap-log-level: {default: info}
  --zap-encoder: {default: ''}
  --zap-stacktrace-level: {default: ''}
  --zap-time-encoding: {default: ''}
  --zap-devel: {default: false, switch: true}
application-connector sandbox:
  --without:
    default: null
    repeats: true
    choices: [istio, cert-manager, shoot-info]
  --once: {default: false, switch: true}
  --fleet: {default: false, switch: true}
  --traffic: {default: false, switch: true}
  --traffic-port: {default: null}
application-connector render:
  --file: {default: null}
  -f: {default: null}
  --domain: {default: null}
  --output:
    default: yaml
    choices: [yaml, json]
  -o:
    default: yaml
    choices: [yaml, json]
application-connector validate:
  argument 1: {default: null, repeats: true}
  --file: {default: null, repeats: true}
  -f: {default: null, repeats: true}
  --against-cluster: {default: false, switch: true}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector manifests:
  --image: {default: null}
  --monitoring: {default: false, switch: true}
  --with-data-crds: {default: false, switch: true}
application-connector status:
  --watch: {default: false, switch: true}
  -w: {default: false, switch: true}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector diff:
  --file: {default: null}
  -f: {default: null}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector history:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector rollback:
  --to: {default: null}
  --dry-run: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector diagnose:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector gather:
  --output: {default: null, required: true}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector backup:
  --output: {default: null, required: true}
  -o: {default: null, required: true}
  --no-secrets: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector restore:
  argument 1: {default: null, required: true}
  --dry-run: {default: false, switch: true}
  --overwrite: {default: false, switch: true}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector handback:
  --dry-run: {default: false, switch: true}
  --force: {default: false, switch: true}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector module: {}
application-connector module build:
  --output: {default: null, required: true}
  --image: {default: null}
  --base-url: {default: null}
  --release-meta: {default: null}
application-connector catalog: {}
application-connector catalog serve:
  --bind-address: {default: ':8080'}
  --domain: {default: ''}
  --health-probe-bind-address: {default: '0'}
  --metrics-bind-address: {default: '0'}
  --zap-log-level: {default: info}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector catalog list:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --domain: {default: ''}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector app: {}
application-connector app create:
  argument 1: {default: null, required: true}
  --dry-run: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector app add-api:
  argument 1: {default: null, required: true}
  argument 2: {default: null, required: true}
  --url: {default: null, required: true}
  --basic: {default: null}
  --oauth: {default: null}
  --token-url: {default: null}
  --cert: {default: null}
  --key: {default: null}
  --csrf-url: {default: null}
  --parameters: {default: null}
  --dry-run: {default: false, switch: true}
  --show-secrets: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector app remove-api:
  argument 1: {default: null, required: true}
  argument 2: {default: null, required: true}
  --dry-run: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector app list:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector app show:
  argument 1: {default: null, required: true}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector fleet: {}
application-connector fleet init:
  --image: {default: null}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector fleet join:
  argument 1: {default: null, required: true}
  --hub-kubeconfig: {default: null, required: true}
  --hub-context: {default: null}
  --label: {default: null, repeats: true}
  --allow: {default: null, repeats: true}
  --hub-url: {default: null}
  --image: {default: null}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector fleet leave:
  argument 1: {default: null, required: true}
  --hub-kubeconfig: {default: null, required: true}
  --hub-context: {default: null}
  --hub-only: {default: false, switch: true}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector fleet status:
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector fleet hub:
  --kubeconfig: {default: null}
  --context: {default: null}
  --leader-elect: {default: false, switch: true}
  --health-probe-bind-address: {default: ':8081'}
  --metrics-bind-address: {default: ':8080'}
  --zap-log-level: {default: info}
application-connector fleet sync:
  --kubeconfig: {default: null}
  --context: {default: null}
  --leader-elect: {default: false, switch: true}
  --health-probe-bind-address: {default: ':8081'}
  --metrics-bind-address: {default: ':8080'}
  --zap-log-level: {default: info}
application-connector client: {}
application-connector client issue:
  argument 1: {default: null, required: true}
  --output: {default: null, required: true}
  --csr: {default: null}
  --days: {default: 365}
  --p12: {default: false, switch: true}
  --connect-to: {default: null}
  --dry-run: {default: false, switch: true}
  --timeout: {default: 60}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector client list:
  --application: {default: null}
  --expiring: {default: null}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector client revoke:
  argument 1: {default: null}
  --application: {default: null}
  --dry-run: {default: false, switch: true}
  --timeout: {default: 60}
  --kubeconfig: {default: null}
  --context: {default: null}
  --namespace: {default: null}
  -n: {default: null}
application-connector client test:
  argument 1: {default: null, required: true}
  --connect-to: {default: null}
  --key: {default: null}
  --url: {default: null}
  --timeout: {default: 10}
  --output:
    default: text
    choices: [text, json]
  -o:
    default: text
    choices: [text, json]
