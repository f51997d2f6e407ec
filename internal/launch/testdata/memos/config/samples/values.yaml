replicas: {{ .Values.replicas }}
