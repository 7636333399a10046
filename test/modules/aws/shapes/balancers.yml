# Load balancers, in the default VPC beside the instance.
- amazon.aws.ec2_vpc_subnet_info: {filters: {default-for-az: "true", availability-zone: [us-east-1a, us-east-1b]}}
  register: defaults
- set_fact: {vpc: "{{ defaults.subnets[0].vpc_id }}", two: "{{ defaults.subnets | map(attribute='id') }}"}
- amazon.aws.ec2_security_group: {name: front, description: d, vpc_id: "{{ vpc }}"}
- community.aws.elb_target_group: &group
    {name: web, protocol: http, port: 80, vpc_id: "{{ vpc }}", state: present, modify_targets: false, tags: {Team: a},
     health_check_protocol: http, health_check_path: /up, deregistration_delay_timeout: 0}
  register: r_targets_created
- community.aws.elb_target_group: *group
  register: r_targets_kept
- community.aws.elb_target_group: {name: raw, protocol: tcp, port: 81, vpc_id: "{{ vpc }}", state: present, targets: [{Id: "{{ instance }}", Port: 81}]}
  register: r_targets_filled
- amazon.aws.elb_application_lb: &application
    name: front
    subnets: "{{ two }}"
    security_groups: [front]
    tags: {Team: a}
    listeners: [{Protocol: HTTP, Port: 80, DefaultActions: [{Type: forward, TargetGroupName: web}]}]
  register: r_application_created
- amazon.aws.elb_application_lb: *application
  register: r_application_kept
- amazon.aws.elb_application_lb:
    <<: *application
    listeners:
      - Protocol: HTTP
        Port: 80
        DefaultActions: [{Type: forward, TargetGroupName: web}]
        Rules: [{Priority: 1, Conditions: [{Field: path-pattern, Values: [/api]}], Actions: [{Type: forward, TargetGroupName: web}]}]
  register: r_application_changed
- community.aws.elb_network_lb:
    name: pipe
    subnets: "{{ two }}"
    listeners: [{Protocol: TCP, Port: 81, DefaultActions: [{Type: forward, TargetGroupName: raw}]}]
  register: r_network_created
- community.aws.elb_target: &target {target_group_name: web, target_id: "{{ instance }}", state: present}
  register: r_target_created
- community.aws.elb_target: *target
  register: r_target_kept
- amazon.aws.elb_application_lb_info: {names: [front]}
  register: r_application_info
- community.aws.elb_target_group_info: {names: [web], collect_targets_health: true}
  register: r_targets_info
- community.aws.elb_target_info: {instance_id: "{{ instance }}"}
  register: r_target_info
- community.aws.elb_target: {target_group_name: web, target_id: "{{ instance }}", state: absent}
  register: r_target_removed
- amazon.aws.elb_application_lb: {name: front, state: absent}
  register: r_application_removed
- community.aws.elb_network_lb: {name: pipe, state: absent}
  register: r_network_removed
- community.aws.elb_target_group: {name: web, state: absent}
  register: r_targets_removed
