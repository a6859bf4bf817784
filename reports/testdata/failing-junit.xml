<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="orders on envtest" tests="5" failures="1" errors="3" skipped="0" time="26.340">
    <testcase name="scale-up (seed 2)" classname="orders.envtest" time="12.340"></testcase>
    <testcase name="scale-down (seed 2)" classname="orders.envtest" time="13.000">
      <failure type="leaves-before-removal" message="db-3 was scaled away while it was still a member.">FAIL  scale-down  leaves-before-removal&#xA;  db-3 was scaled away while it was still a member.&#xA;     9.5s  scenario  scale: 3&#xA;    12.4s  pod       db-3 is terminating&#xA;  &gt; 12.6s  operator  update StatefulSet db: replicas 4 -&gt; 3&#xA;FAIL  scale-down  no-crash&#xA;  The operator panicked: &lt;nil&gt; &amp; more&#xA;  The run was cut short: context canceled&#xA;</failure>
    </testcase>
    <testcase name="pod-killed (seed 2)" classname="orders.envtest" time="1.000">
      <error type="inconclusive" message="This never came: await: {member: 3, is: ready}">This never came: await: {member: 3, is: ready}&#xA;This never took effect: kill-pod: {member: 3}</error>
    </testcase>
    <testcase name="delete (seed 2)" classname="orders.envtest" time="0.000">
      <error type="error" message="the operator exited; its log ends with:">the operator exited; its log ends with:&#xA;  no such flag</error>
    </testcase>
    <testcase name="the harness" classname="orders.envtest" time="0">
      <error type="error" message="interrupted"></error>
    </testcase>
  </testsuite>
</testsuites>
