<!DOCTYPE PickedPoints>
<PickedPoints>
 <DocumentData/>
 <point x="1" y="2.5" z="-3" active="1" name="chin &amp; jaw"/>
 <point active="0" name="nose"/>
</PickedPoints>
