<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orders.v2 on envtest" tests="2" failures="0" errors="0" skipped="1" time="0.000">
    <testcase name="scale-up (seed 1)" classname="orders_v2.envtest" time="0.000">
      <system-out>ok    scale-up  0s&#xA;  warning (forbidden): Its roles refused create events.&#xA;</system-out>
    </testcase>
    <testcase name="member-down (seed 1)" classname="orders_v2.envtest" time="0.000">
      <skipped message="converges is waived, and 2 steps were not played">skip  member-down  converges is waived, and 2 steps were not played&#xA;  waived converges: db-2 never became ready.&#xA;    because: slow on CI&#xA;  warning (forbidden): Its roles refused create events.&#xA;</skipped>
    </testcase>
    <system-out>warn  forbidden  in 2 runs, such as scale-up&#xA;  Its roles refused create events.&#xA;</system-out>
  </testsuite>
</testsuites>
