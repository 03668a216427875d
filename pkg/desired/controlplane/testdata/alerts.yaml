# Scenes for `promtool test rules`. Each has a sample a minute, and says which alerts fire at two or three moments.
rule_files: [rules.yaml]
tests:
- name: a shoot that is well
  interval: 1m
  input_series:
  - &up {series: 'up{job="cloud-controller-manager"}', values: 1+0x200}
  - {series: 'gardener_kubevirt_provider_requests_total{code="200"}', values: 0+10x200}
  - {series: 'gardener_kubevirt_provider_requests_total{code="401"}', values: 0+0x10 3+0x190}
  - {series: 'gardener_kubevirt_evacuations_waiting{cause="successor"}', values: 5+0x200}
  - {series: 'gardener_kubevirt_evacuations_total{outcome="replaced"}', values: 0+0x40 1+0x40 2+0x120}
  - {series: 'gardener_kubevirt_address_pool_used{network="a"}', values: 9+0x200}
  - {series: 'gardener_kubevirt_address_pool_size{network="a"}', values: 10+0x200}
  promql_expr_test:
  - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 22m}
  - {expr: *firing, eval_time: 120m}
- name: the cloud controller goes down
  interval: 1m
  input_series: [{series: 'up{job="cloud-controller-manager"}', values: 1+0x10 0+0x30}]
  promql_expr_test:
  - {expr: *firing, eval_time: 24m}
  - {expr: *firing, eval_time: 27m, exp_samples: [{labels: '{alertname="CloudControllerManagerDown"}', value: 1}]}
- name: the credentials are revoked
  interval: 1m
  input_series: [*up, {series: 'gardener_kubevirt_provider_requests_total{code="401"}', values: 0+2x30}]
  promql_expr_test:
  - {expr: *firing, eval_time: 9m}
  - {expr: *firing, eval_time: 12m, exp_samples: [{labels: '{alertname="KubeVirtCredentialsRefused"}', value: 1}]}
- name: the credentials have 30 days and an hour left, and are rotated after two hours
  interval: 1m
  input_series: [*up, {series: gardener_kubevirt_credentials_expiry_timestamp_seconds, values: 2595600+0x120 31536000+0x10}]
  promql_expr_test:
  - {expr: *firing, eval_time: 59m}
  - {expr: *firing, eval_time: 80m, exp_samples: [{labels: '{alertname="KubeVirtCredentialsExpireSoon"}', value: 1}]}
  - {expr: *firing, eval_time: 125m}
- name: a drain makes no progress
  interval: 1m
  input_series: [*up, {series: 'gardener_kubevirt_evacuations_waiting{cause="successor"}', values: 1+0x90}]
  promql_expr_test:
  - {expr: *firing, eval_time: 58m}
  - {expr: *firing, eval_time: 62m, exp_samples: [{labels: '{alertname="KubeVirtHostDrainStuck"}', value: 1}]}
- name: two hosts die
  interval: 1m
  input_series:
  - *up
  - {series: 'gardener_kubevirt_lost_vms{host="a"}', values: 0+0x5 3+0x10}
  - {series: 'gardener_kubevirt_lost_vms{host="b"}', values: 0+0x5 1+0x10}
  promql_expr_test:
  - {expr: *firing, eval_time: 5m}
  - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="KubeVirtHostLost"}', value: 2}]}
- name: a network fills up
  interval: 1m
  input_series:
  - *up
  - {series: 'gardener_kubevirt_address_pool_used{network="a"}', values: 91+0x40}
  - {series: 'gardener_kubevirt_address_pool_size{network="a"}', values: 100+0x40}
  promql_expr_test:
  - {expr: *firing, eval_time: 28m}
  - {expr: *firing, eval_time: 32m, exp_samples: [{labels: '{alertname="KubeVirtAddressPoolNearlyFull"}', value: 1}]}
